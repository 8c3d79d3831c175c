package git

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/base/proc"
)

var (
	ownerAndName = regexp.MustCompile(`([\w.-]+/[\w.-]+?)(\.git)?/*$`)
	scpLike      = regexp.MustCompile(`^(?:[^@/]+@)?(\w[\w.-]+):`)
	domainName   = regexp.MustCompile(`\.(?:[a-z]{2,}|\d+)$`)
	sshHostName  = regexp.MustCompile(`(?m)^hostname (\S+)`)
)

// Origin is the checkout's remote of that name. Its URL may hold a password, so it is never shown.
type Origin struct {
	Repo string // OWNER/NAME; empty if the URL does not end so

	url        string
	configured address // as the URL is written
	effective  address // after git's and ssh's own aliases
}

// address is where a URL leads. Its host is empty for a local path, and for an alias that nothing resolves.
type address struct {
	host, port string
	ssh        bool
}

// Origin reads the remote named origin.
func (c *Checkout) Origin(ctx context.Context) (Origin, error) {
	configured, err := c.run(ctx, "config", "remote.origin.url")
	if saidNo(err) {
		return Origin{}, hint.Add(errors.New("the repository has no remote named origin"),
			"add it with `git remote add origin URL`")
	}
	if err != nil {
		return Origin{}, err
	}
	o := Origin{configured: parseAddress(configured)}
	if m := ownerAndName.FindStringSubmatch(configured); m != nil {
		o.Repo = m[1]
	}
	o.url, err = c.run(ctx, "remote", "get-url", "origin")
	if err != nil {
		return Origin{}, err
	}
	if !strings.Contains(o.url, ":") && !filepath.IsAbs(o.url) {
		o.url = filepath.Join(c.dir, o.url)
	}
	o.effective = parseAddress(o.url)
	if o.effective.ssh {
		o.effective.host = c.resolveSSH(ctx, o.effective.host)
	}
	return o, nil
}

func parseAddress(text string) address {
	if !strings.Contains(text, "://") {
		m := scpLike.FindStringSubmatch(text)
		if m == nil {
			return address{}
		}
		return address{host: strings.ToLower(m[1]), ssh: true}
	}
	u, err := url.Parse(text)
	if err != nil {
		return address{}
	}
	port := u.Port()
	if port == "80" || port == "443" {
		port = ""
	}
	host := strings.TrimPrefix(strings.ToLower(u.Hostname()), "www.")
	return address{host: host, port: port, ssh: strings.Contains(u.Scheme, "ssh")}
}

// resolveSSH asks ssh which host a name stands for. That only reads its configuration.
func (c *Checkout) resolveSSH(ctx context.Context, name string) string {
	cmd := proc.Command(ctx, "ssh", "-G", "--", name)
	cmd.Env = c.env
	out, _ := cmd.Output() // without ssh, the name is all that there is
	if m := sshHostName.FindSubmatch(out); m != nil {
		name = string(m[1])
	}
	if !domainName.MatchString(name) { // such as work, or github.com-work
		return ""
	}
	return name
}

// Host names origin's host for a message.
func (o Origin) Host() string {
	if o.effective.port == "" {
		return o.effective.host
	}
	return o.effective.host + ":" + o.effective.port
}

// MayBeOn reports whether origin can be on the forge that has these URLs.
func (o Origin) MayBeOn(urls ...string) bool {
	for _, text := range urls {
		forge := parseAddress(text)
		if forge.host != "" && (o.configured.isOn(forge) || o.effective.isOn(forge)) {
			return true
		}
	}
	return o.effective.host == ""
}

func (a address) isOn(forge address) bool {
	if a.ssh { // it has a port of its own, and often a name such as ssh.github.com
		return a.host == forge.host || strings.HasSuffix(a.host, "."+forge.host)
	}
	return a == forge
}
