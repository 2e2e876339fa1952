package githubsim

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
)

type results struct {
	Total    int     `json:"total_count"`
	Checks   []check `json:"check_runs,omitzero"`
	Runs     []check `json:"workflow_runs,omitzero"`
	Statuses []check `json:"statuses,omitzero"`
}

func (l latest) of(sha string) []check {
	return slices.SortedFunc(maps.Values(l[sha]), func(a, b check) int { return cmp.Compare(a.ID, b.ID) })
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/rate_limit", func(w http.ResponseWriter, r *http.Request) { s.answer(w, r, struct{}{}) })
	mux.HandleFunc("/repos/{owner}/{name}/actions/jobs/{job}/logs", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, s.filesURL+"/?job="+r.PathValue("job"), http.StatusFound)
	})
	// A route finds nothing by returning nil.
	ofRepo := func(path string, find func(http.ResponseWriter, *http.Request, *Repo) any) {
		mux.HandleFunc("/repos/{owner}/{name}"+path, func(w http.ResponseWriter, r *http.Request) {
			if repo := s.repos[r.PathValue("owner")+"/"+r.PathValue("name")]; repo != nil {
				if value := find(w, r, repo); value != nil {
					s.answer(w, r, value)
					return
				}
			}
			refuse(w, http.StatusNotFound, "Not Found")
		})
	}
	ofPull := func(path string, find func(http.ResponseWriter, *http.Request, *Pull) any) {
		ofRepo(path, func(w http.ResponseWriter, r *http.Request, repo *Repo) any {
			if n, _ := strconv.Atoi(r.PathValue("number")); n >= 1 && n <= len(s.pulls) && s.pulls[n-1].Base.Repo == repo {
				return find(w, r, s.pulls[n-1])
			}
			return nil
		})
	}
	ofRepo("", func(_ http.ResponseWriter, _ *http.Request, repo *Repo) any { return repo })
	ofRepo("/pulls", func(w http.ResponseWriter, r *http.Request, repo *Repo) any {
		return paged(w, r, slices.DeleteFunc(slices.Clone(s.pulls), func(p *Pull) bool {
			return p.Base.Repo != repo || p.State != r.FormValue("state") || p.Head.Repo.Owner.Login+":"+p.Head.Ref != r.FormValue("head")
		}))
	})
	ofRepo("/commits/{sha}/check-runs", func(w http.ResponseWriter, r *http.Request, _ *Repo) any {
		all := s.checks.of(r.PathValue("sha"))
		return results{Total: len(all), Checks: paged(w, r, all)}
	})
	ofRepo("/commits/{sha}/status", func(w http.ResponseWriter, r *http.Request, _ *Repo) any {
		all := s.statuses.of(r.PathValue("sha"))
		return results{Total: len(all), Statuses: paged(w, r, all)}
	})
	ofRepo("/actions/runs", func(w http.ResponseWriter, r *http.Request, _ *Repo) any {
		all := s.runs.of(r.FormValue("head_sha"))
		return results{Total: len(all), Runs: paged(w, r, all)}
	})
	ofPull("/pulls/{number}", func(_ http.ResponseWriter, _ *http.Request, p *Pull) any { return p })
	ofPull("/pulls/{number}/reviews", func(w http.ResponseWriter, r *http.Request, p *Pull) any { return paged(w, r, p.reviews) })
	ofPull("/pulls/{number}/comments", func(w http.ResponseWriter, r *http.Request, p *Pull) any { return paged(w, r, p.lines) })
	ofPull("/issues/{number}/comments", func(w http.ResponseWriter, r *http.Request, p *Pull) any { return paged(w, r, p.conversation) })
	return mux
}
