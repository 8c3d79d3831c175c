package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinbot/internal/base/download"
	"pinbot/internal/base/git"
	"pinbot/internal/base/proc"
	"pinbot/internal/bump"
	"pinbot/internal/config"
	"pinbot/internal/evidence/signer"
	"pinbot/internal/github"
	"pinbot/internal/upstream"
)

// credentialVariables never reach git or a command of the user's.
var credentialVariables = []string{
	"GITHUB_TOKEN", "GH_TOKEN", "GITHUB_COM_TOKEN", "GITHUB_APP_PRIVATE_KEY", "PINBOT_SIGNING_KEY",
}

func (a *app) variable(name string) string { return strings.TrimSpace(a.env.Get(name)) }

func (a *app) token() string { return cmp.Or(a.variable("GITHUB_TOKEN"), a.variable("GH_TOKEN")) }

// key returns a private key. CI settings often cannot hold a line end, so \n stands for one too.
func (a *app) key(name string) string { return strings.ReplaceAll(a.variable(name), `\n`, "\n") }

// secrets returns what to keep out of logs and other programs. A few letters are no token, and would match anywhere.
func (a *app) secrets() []string {
	secrets := []string{git.Credential(a.token())}
	for _, name := range credentialVariables {
		secrets = append(secrets, a.variable(name))
	}
	return slices.DeleteFunc(secrets, func(s string) bool { return len(s) < 8 })
}

// envWithoutCredentials returns the environment for git and the user's commands.
func (a *app) envWithoutCredentials() []string {
	isCredential := func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(credentialVariables, name)
	}
	env := proc.Without(a.env, a.secrets()...)
	return git.Detach(slices.DeleteFunc(env, isCredential))
}

// connect fills in what every job takes from the process.
func (a *app) connect(job *bump.Job) (err error) {
	job.Root, err = findRoot()
	if err != nil {
		return err
	}
	job.Env = a.envWithoutCredentials()
	job.Hosts, err = github.NewHosts(github.Settings{
		APIURL: a.variable("GITHUB_API_URL"),
		Token:  a.token(),
		App: github.App{
			ID:         a.variable("GITHUB_APP_ID"),
			PrivateKey: a.key("GITHUB_APP_PRIVATE_KEY"),
			Repo: func() (string, error) {
				origin, err := git.Open(job.Root, job.Env).Origin(context.Background())
				return origin.Repo, err
			},
		},
		PublicToken: a.variable("GITHUB_COM_TOKEN"),
		Log:         a.ui.log,
		Env:         job.Env,
	})
	if err != nil {
		return bump.Usagef("%w", err)
	}
	job.Roots = signer.NewRoots(a.variable("PINBOT_TRUSTED_ROOT"), download.NewTransport())
	job.SigningKey = a.key("PINBOT_SIGNING_KEY")
	job.Self, err = os.Executable()
	job.Runtime = cmp.Or(a.variable("PINBOT_LSP"), job.Self)
	if cache, err := os.UserCacheDir(); err == nil {
		job.Memory = upstream.Memory(filepath.Join(cache, "pinbot"))
	}
	job.JobURL = a.jobURL()
	job.OnActions = a.variable("GITHUB_ACTIONS") == "true" && a.variable("GITEA_ACTIONS") == ""
	job.Log, job.Progress = a.ui.log, a.ui.progress
	return err
}

// jobURL returns the address of this job's log on CircleCI or Actions, or "".
func (a *app) jobURL() string {
	run := a.variable("GITHUB_RUN_ID")
	if run == "" {
		return a.variable("CIRCLE_BUILD_URL")
	}
	return a.variable("GITHUB_SERVER_URL") + "/" + a.variable("GITHUB_REPOSITORY") + "/actions/runs/" + run
}

// findRoot returns the top of the repository. Outside one, the nearest folder with pinbot.yml serves.
func findRoot() (string, error) {
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	for _, marker := range []string{".git", config.File} {
		for dir, below := here, ""; dir != below; dir, below = filepath.Dir(dir), dir {
			if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
				return dir, nil
			}
		}
	}
	return here, err
}
