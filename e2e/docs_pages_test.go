package e2e_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/coordigent/coordigent/e2e/rig"
)

// docPage is what the tests read of a page of the manual.
type docPage struct {
	name                 string // from the top of the repository
	blocks, spans, links []docText
	anchors              []string
}

// docText is a piece of a page.
type docText struct {
	at     string // such as docs/api.md:5
	text   string
	output string // that a console block shows
}

func docPages(t *testing.T) (pages []docPage) {
	t.Helper()
	for _, path := range append(rig.Must(filepath.Glob("../docs/*.md"))(t), "../README.md") {
		pages = append(pages, readDocPage(strings.TrimPrefix(path, "../"), rig.Must(os.ReadFile(path))(t)))
	}
	return pages
}

func readDocPage(name string, source []byte) docPage {
	page := docPage{name: name}
	source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
	piece := func(n ast.Node, text string) docText {
		return docText{at: fmt.Sprintf("%s:%d", name, 1+bytes.Count(source[:max(n.Pos(), 0)], []byte("\n"))), text: text}
	}
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	for _, n := range docNodes(root) {
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			block := piece(n, string(n.Lines().Value(source)))
			switch string(n.Language(source)) {
			case "sh", "bash", "shell":
				page.blocks = append(page.blocks, block)
			case "console":
				page.blocks = append(page.blocks, docConsole(block))
			}
		case *ast.CodeSpan:
			page.spans = append(page.spans, piece(n, docPlain(n, source)))
		case *ast.Link:
			page.links = append(page.links, piece(n, string(n.Destination)))
		case *ast.Image:
			page.links = append(page.links, piece(n, string(n.Destination)))
		case *ast.HTMLBlock:
			for _, link := range regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllSubmatch(n.Lines().Value(source), -1) {
				page.links = append(page.links, piece(n, string(link[1])))
			}
		case *ast.Heading:
			page.anchors = append(page.anchors, docAnchor(docPlain(n, source), page.anchors))
		}
	}
	return page
}

func docNodes(root ast.Node) []ast.Node {
	all := []ast.Node{root}
	for child := root.FirstChild(); child != nil; child = child.NextSibling() {
		all = append(all, docNodes(child)...)
	}
	return all
}

func docPlain(root ast.Node, source []byte) string {
	var plain []byte
	for _, n := range docNodes(root) {
		if n, ok := n.(*ast.Text); ok {
			plain = append(plain, n.Value(source)...)
		}
	}
	return string(plain)
}

// docConsole parts a session's commands from their output.
func docConsole(session docText) docText {
	block := docText{at: session.at}
	for line := range strings.Lines(session.text) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			block.text += command
		} else {
			block.output += line
		}
	}
	return block
}

// docAnchor names a heading as GitHub does.
func docAnchor(heading string, taken []string) string {
	name := strings.ReplaceAll(regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := name
	for i := 1; slices.Contains(taken, anchor); i++ {
		anchor = fmt.Sprint(name, "-", i)
	}
	return anchor
}

func TestTheManualsLinksResolve(t *testing.T) {
	t.Parallel()
	pages, linked := docPages(t), map[string]bool{"README.md": true}
	anchors := map[string][]string{}
	for _, page := range pages {
		anchors[page.name] = page.anchors
	}
	for _, page := range pages {
		for _, link := range page.links {
			to := rig.Must(url.Parse(link.text))(t)
			if to.Scheme != "" {
				continue
			}
			name := page.name
			if to.Path != "" {
				name = filepath.Join(filepath.Dir(page.name), to.Path)
				linked[name] = true
			}
			if _, err := os.Stat("../" + name); err != nil {
				t.Errorf("%s: the link %s leads to no file", link.at, link.text)
			} else if to.Fragment != "" && !slices.Contains(anchors[name], to.Fragment) {
				t.Errorf("%s: the link %s leads to no heading of the manual", link.at, link.text)
			}
		}
	}
	for _, page := range pages {
		if !linked[page.name] {
			t.Errorf("no page links to %s", page.name)
		}
	}
}
