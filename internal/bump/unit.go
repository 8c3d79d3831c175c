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
	// suffix keeps the branches for another base apart from those for the default branch.
	suffix string
}

// Branch names the unit's branch.
func (u Unit) Branch() string { return branchPrefix + u.Name + u.suffix }

// readConfig reads pinbot.yml.
func (j *Job) readConfig(files plan.Tree) (config.Config, error) {
	data, err := (&plan.Plan{Tree: files}).ReadFile(config.File)
	if errors.Is(err, fs.ErrNotExist) {
		err := Usagef("there is no %s in %s", config.File, j.Root)
		return config.Config{}, hint.Add(err, "`pinbot init` writes one")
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

// unitsOf returns all the units of a configuration, in its order. They get the base of like.
func unitsOf(c config.Config, like Unit) []Unit {
	var units []Unit
	index := map[string]int{}
	for _, t := range c.Targets {
		if _, known := index[t.Unit()]; !known {
			index[t.Unit()] = len(units)
			units = append(units, like.named(t.Unit()))
		}
		u := &units[index[t.Unit()]]
		u.Targets = append(u.Targets, t)
	}
	return units
}

func (u Unit) named(name string) Unit { return Unit{Name: name, Base: u.Base, suffix: u.suffix} }

// nameOf returns the name of the unit that a branch belongs to, if that unit has the same base as u.
func (u Unit) nameOf(branch string) (string, bool) {
	name, isOurs := strings.CutPrefix(branch, branchPrefix)
	name, sameBase := strings.CutSuffix(name, u.suffix)
	return name, isOurs && sameBase && !strings.Contains(name, "@")
}

// pick returns the units that this job is for. A group is taken whole, so that its pull request loses no member.
func (j *Job) pick(c config.Config, like Unit) ([]Unit, error) {
	names := namesOf(c)
	for _, name := range j.Names {
		if !slices.Contains(names, name) {
			err := Usagef("no target is named %q", name)
			return nil, hint.Add(err, "%s has %s", config.File, strings.Join(names, ", "))
		}
	}
	var picked []Unit
	var named []string
	for i, u := range unitsOf(c, like) {
		inShard := j.Shards == 0 || i%j.Shards == j.Shard
		if !inShard || !slices.ContainsFunc(u.Targets, j.isNamed) {
			continue
		}
		picked = append(picked, u)
		for _, t := range u.Targets {
			if j.isNamed(t) {
				named = append(named, t.Name)
			}
		}
	}
	if j.To != "" && len(named) > 1 {
		return nil, hint.Add(Usagef("--to is for one target"), "name it, as in `--to %s %s`", j.To, named[0])
	}
	return picked, nil
}

// pickAlone is [Job.pick] for the files on disk, where there are no pull requests to share.
func (j *Job) pickAlone(c config.Config) ([]Unit, error) {
	groups, err := j.pick(c, Unit{})
	var units []Unit
	for _, group := range groups {
		for _, t := range group.Targets {
			if j.isNamed(t) {
				units = append(units, Unit{Name: t.Name, Targets: []config.Target{t}})
			}
		}
	}
	return units, err
}

func namesOf(c config.Config) []string {
	var names []string
	for _, t := range c.Targets {
		names = append(names, t.Name)
	}
	for _, t := range c.Targets {
		if t.Group != "" && !slices.Contains(names, t.Group) {
			names = append(names, t.Group)
		}
	}
	return names
}

// Names returns the names of the targets in root, if it has a sound pinbot.yml.
func Names(root string) []string {
	c, _ := new(Job).readConfig(plan.Folder(root))
	return namesOf(c)
}
