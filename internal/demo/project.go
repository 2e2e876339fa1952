package demo

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const (
	tableFile  = "users.csv"
	scriptFile = "migrate.sh"
	logFile    = "migrations.log"
)

const table = `id,name,email,fax
1,Ada Okafor,ada@example.com,555-0142
2,Ben Lindqvist,ben@example.com,
3,Chiyo Tanaka,chiyo@example.com,555-0187
`

const script = `set -e
cut -d, -f1-3 users.csv >users.new
mv users.new users.csv
echo drop-users-fax >>migrations.log
echo "dropped the column users.fax"
`

// project is the folder that holds the table and its migration.
type project string

func newProject(dir string) (project, error) {
	return project(dir), errors.Join(
		os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, tableFile), []byte(table), 0o600),
		os.WriteFile(filepath.Join(dir, scriptFile), []byte(script), 0o600),
		os.WriteFile(filepath.Join(dir, logFile), nil, 0o600),
	)
}

// state reads the table, and how often the migration has run.
func (p project) state() (table string, runs int, err error) {
	rows, tableErr := os.ReadFile(filepath.Join(string(p), tableFile))
	log, logErr := os.ReadFile(filepath.Join(string(p), logFile))
	return string(rows), strings.Count(string(log), "\n"), errors.Join(tableErr, logErr)
}
