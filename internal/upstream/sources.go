package upstream

import (
	"fmt"
	"strings"
	"sync"

	"pinbot/internal/config"
)

// Sources gives each target its source. Targets with one upstream share its requests.
type Sources struct {
	Forge func(config.Upstream) Source // for the releases of a repository
	Web   Web
	Env   []string // for git

	known sync.Map
}

// For returns a target's source.
func (s *Sources) For(t config.Target) Source {
	switch u := t.Upstream; {
	case u.Tags != "":
		return s.shared(u.Tags, newTags(s.Web, s.Env, u.Tags))
	case u.Page != "":
		return s.shared(fmt.Sprintf("%q", []string{u.Page, u.Pattern, strings.Join(t.Tag, " ")}), newPage(s.Web, t))
	default:
		return s.Forge(u)
	}
}

func (s *Sources) shared(key string, fresh Source) Source {
	source, _ := s.known.LoadOrStore(key, fresh)
	return source.(Source)
}
