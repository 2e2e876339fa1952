package discover

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/coordigent/coordigent/internal/skill"
)

const tasksFolder = ".dork/tasks"

// Task is one that came with a project. It has a Problem or a Skill.
type Task struct {
	Name    string
	Skill   skill.Skill
	Problem error
}

// Tasks reads the candidate's own tasks, and follows no link to any.
func (c Candidate) Tasks() []Task {
	dir := filepath.Join(c.Dir, tasksFolder)
	if actual, err := realPath(dir); err != nil || actual != dir {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return []Task{{Name: tasksFolder, Problem: err}}
	}
	var tasks []Task
	for _, e := range entries {
		if !e.IsDir() {
			continue
		}
		task, path := Task{Name: e.Name()}, filepath.Join(dir, e.Name(), skill.FileName)
		data, err := readProjectFile(path)
		if os.IsNotExist(err) {
			continue
		}
		if err == nil {
			task.Skill, err = skill.Parse(data, e.Name())
		}
		if err != nil {
			task.Problem = fmt.Errorf("%s: %w", path, err)
		}
		tasks = append(tasks, task)
	}
	return tasks
}
