package bump

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/pins"
)

const branchPrefix = "pinbot/"

// Unit is the targets that share one branch and one pull request. A lone target is a unit of one.
type Unit struct {
	Name    string
	Base    string // the branch that it is proposed to; empty for the files on disk
	Targets []config.Target
}

// Branch names the unit's branch.
func (u Unit) Branch() string { return branchPrefix + u.Name }

// readConfig reads pinbot.yml.
func (j *Job) readConfig(files plan.Tree) (config.Config, error) {
	data, err := (&plan.Plan{Tree: files}).ReadFile(config.File)
	if errors.Is(err, fs.ErrNotExist) {
		return config.Config{}, hint.Add(Usagef("there is no %s in %s", config.File, j.Root), "`pinbot init` writes one")
	}
	if err != nil {
		return config.Config{}, UsageError{err}
	}
	c, err := config.Parse(data)
	for i, t := range c.Targets {
		c.Targets[i] = pins.NameFiles(t, &plan.Plan{Tree: files})
	}
	return c, err
}

// unitsOf returns all the units of a configuration, in its order.
func unitsOf(c config.Config, base string) []Unit {
	var units []Unit
	for _, t := range c.Targets {
		units = append(units, Unit{Name: t.Name, Base: base, Targets: []config.Target{t}})
	}
	return units
}

// pick returns the units that this job is for.
func (j *Job) pick(c config.Config, base string) ([]Unit, error) {
	names := namesOf(c)
	for _, name := range j.Names {
		if !slices.Contains(names, name) {
			return nil, hint.Add(Usagef("no target is named %q", name), "%s has %s", config.File, strings.Join(names, ", "))
		}
	}
	var picked []Unit
	for i, u := range unitsOf(c, base) {
		named := len(j.Names) == 0 || slices.Contains(j.Names, u.Name)
		inShard := j.Shards == 0 || i%j.Shards == j.Shard
		if named && inShard {
			picked = append(picked, u)
		}
	}
	if j.To != "" && len(picked) > 1 {
		return nil, hint.Add(Usagef("--to is for one target"), "name it, as in `--to %s %s`", j.To, picked[0].Name)
	}
	return picked, nil
}

func namesOf(c config.Config) []string {
	var names []string
	for _, t := range c.Targets {
		names = append(names, t.Name)
	}
	return names
}

// Names returns the names of the targets in root, if it has a sound pinbot.yml.
func Names(root string) []string {
	c, _ := new(Job).readConfig(plan.Folder(root))
	return namesOf(c)
}
