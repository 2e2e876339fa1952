package mcpserver

import (
	"context"
	"path/filepath"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/safetext"
)

const maxClaimsShown = 50

type fileQuery struct {
	Path  string `json:"path,omitempty" jsonschema:"List only what bears on this file, folder or glob, named from the top of the repository"`
	After string `json:"after,omitempty" jsonschema:"For the next page: the next of the last result"`
}

type fileWish struct {
	Paths []string `json:"paths" jsonschema:"Files, folders or globs such as src/**/*.ts, named from the top of the repository"`
	Note  string   `json:"note,omitempty" jsonschema:"Why, in one line that everybody on the gateway can see"`
	For   string   `json:"for,omitempty" jsonschema:"How long, such as 30m. Default: 2h"`
}

type filePaths struct {
	Paths []string `json:"paths" jsonschema:"Your claims on these and within them end; ** is all of yours"`
}

type claimsView struct {
	Files  []claimView `json:"files"`
	Others []claimView `json:"also_held_by_others,omitempty"`
	Next   string      `json:"next,omitempty"`
}

type claimView struct {
	Path   string    `json:"path"`
	Agent  string    `json:"agent"`
	Branch string    `json:"branch,omitempty"`
	Task   string    `json:"task,omitempty"`
	Note   string    `json:"note,omitempty"`
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until"`
}

func viewClaims(list []client.FileClaim) []claimView {
	views := []claimView{}
	for _, c := range list[:min(len(list), 2*maxClaimsShown)] {
		views = append(views, claimView{
			safetext.Prose(c.Path), c.Agent, safetext.Prose(c.Branch), safetext.Prose(c.Task), safetext.Prose(c.Note),
			c.Since.Truncate(time.Second), c.ExpiresAt.Truncate(time.Second),
		})
	}
	return views
}

// fromTop lets a model name files by their whole paths, as its other tools do.
func (c *call) fromTop(paths ...string) []string {
	for i, path := range paths {
		if filepath.IsAbs(path) {
			paths[i] = c.link.fileName(path)
		}
	}
	return paths
}

func filesList(ctx context.Context, c *call, in fileQuery) error {
	list, err := c.self.gateway.Files(ctx, client.FileFilter{Path: c.fromTop(in.Path)[0]}, client.Page{Cursor: in.After, Limit: maxClaimsShown})
	if err != nil {
		return err
	}
	return c.show(claimsView{Files: viewClaims(list.Items), Next: list.Next})
}

func filesClaim(ctx context.Context, c *call, in fileWish) error {
	result, err := c.self.gateway.ClaimFiles(ctx, client.NewFileClaim{Paths: c.fromTop(in.Paths...), Note: in.Note, ExpiresIn: in.For})
	if err != nil {
		return err
	}
	return c.show(claimsView{Files: viewClaims(result.Claimed), Others: viewClaims(result.Others)})
}

func filesRelease(ctx context.Context, c *call, in filePaths) error {
	released, err := c.self.gateway.ReleaseFiles(ctx, c.fromTop(in.Paths...)...)
	if err != nil {
		return err
	}
	return c.show(claimsView{Files: viewClaims(released.Items)})
}
