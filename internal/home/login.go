package home

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Login is what `coord login` leaves on a machine. Its tokens go only to URL.
type Login struct {
	URL    string `json:"url"`
	Person string `json:"person"`
	// Own is the person's, until they log out. Machine is for hooks and the runner.
	Own     Credential `json:"own,omitzero"`
	Machine Credential `json:"machine,omitzero"`
}

// Credential is a token and its id.
type Credential struct {
	ID    string `json:"id"`
	Token string `json:"token"`
}

// Login returns the saved login, which is zero if there is none.
func (d Dir) Login() (login Login, err error) {
	text, err := d.Read(LoginFile)
	if text != "" && json.Unmarshal([]byte(text), &login) != nil {
		return Login{}, fmt.Errorf("%s is damaged; run `coord login` again, or delete it", d.Path(LoginFile))
	}
	return login, err
}

// SaveLogin replaces the saved login. One with no token leaves no file.
func (d Dir) SaveLogin(login Login) error {
	if login.Own.Token+login.Machine.Token == "" {
		if err := os.Remove(d.Path(LoginFile)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := json.Marshal(login)
	if err != nil {
		return err
	}
	return d.Write(LoginFile, string(data)+"\n")
}
