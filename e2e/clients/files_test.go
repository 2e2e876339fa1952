//go:build clients

package clients_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/e2e/clients/model"
)

func TestTheModelReadsOfAFileInUseBeforeItIsChanged(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		o := newOffice(t, c)
		p := o.work()
		o.Run("agent", "create", "api", "--namespace", o.session().Namespace)
		o.Run("files", "claim", "--as", "api", "config.ts")
		write := model.Write(filepath.Join(o.Dir, "config.ts"), "mine\n")

		o.tells(o.do(write), "`config.ts` is in use by `api`", "make it again")
		o.holds("config.ts", "")
		if n := strings.Count(o.do(write).Conversation, "is in use by"); n != 1 {
			t.Errorf("the model was warned %d times", n)
		}
		o.holds("config.ts", "mine\n")
		o.finish(p)
	})
}
