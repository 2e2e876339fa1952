package slacksim

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/coordigent/coordigent/internal/standin"
)

// upload is a file between files.getUploadURLExternal and its completion.
type upload struct {
	name   string
	length int
	data   []byte
}

func (s *Server) startUpload(args url.Values) (answer, *refusal) {
	size, _ := strconv.Atoi(args.Get("length"))
	if size <= 0 || args.Get("filename") == "" {
		return answer{}, violation("invalid_arguments", "filename and length are required")
	}
	id := s.newID("F")
	s.uploads[id] = &upload{name: args.Get("filename"), length: size}
	return answer{FileID: id, UploadURL: s.url + "/upload/" + id}, nil
}

// serveUpload takes the bytes, either raw or as the form field "file".
func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	source := r.Body
	if part, _, err := r.FormFile("file"); err == nil {
		defer part.Close()
		source = part
	}
	data, err := io.ReadAll(source)

	s.mu.Lock()
	defer s.mu.Unlock()
	u := s.uploads[r.PathValue("file")]
	if err != nil || u == nil {
		http.Error(w, "no such upload", http.StatusBadRequest)
		return
	}
	u.data = data
}

func (s *Server) completeUpload(args url.Values) (answer, *refusal) {
	var files []file
	if json.Unmarshal([]byte(args.Get("files")), &files) != nil || len(files) != 1 {
		return answer{}, violation("invalid_arguments", "files must list one file")
	}
	u := s.uploads[files[0].ID]
	if u == nil || len(u.data) != u.length {
		return answer{}, violation("file_not_found", "the file was not uploaded at its stated length")
	}
	c, no := s.reach(args.Get("channel_id"), false)
	if no != nil {
		return answer{}, no
	}
	m := botMessage()
	m.Subtype, m.Files = "file_share", files
	if no := threadUnder(c, m, args.Get("thread_ts")); no != nil {
		return answer{}, no
	}
	delete(s.uploads, files[0].ID)
	s.publish(c, m, standin.Message{FileName: u.name, File: string(u.data)})
	s.emit(c, *m)
	return answer{Files: files}, nil
}
