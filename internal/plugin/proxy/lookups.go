package proxy

// A server that cannot reach a host reports that what it looked up there does not exist.
// This file tells those findings from true ones, by asking the host too.

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pinbot/internal/plugin"
	"pinbot/internal/plugin/lsp"
	"pinbot/internal/plugin/provenance"
)

// deadAddress refuses at once: nothing can listen on port 0.
const deadAddress = "http://127.0.0.1:0"

// host is a look-up of server.json and what we last saw of it.
type host struct {
	plugin.Lookup
	causes plugin.Matcher
	down   error // nil while it answers
	cutOff bool  // the running server has the dead address for it
}

// rules are the parts of server.json that judge findings.
type rules struct {
	hosts   []*host
	isFalse plugin.Matcher // nil if there are no rules at all
	applied map[string]bool
}

func newRules(server plugin.Server) rules {
	if len(server.Lookups) == 0 && len(server.FalseErrors) == 0 {
		return rules{}
	}
	r := rules{applied: map[string]bool{}}
	r.isFalse, _ = plugin.Compile(server.FalseErrors) // ParseServer has checked all rules
	for _, lookup := range server.Lookups {
		causes, _ := plugin.Compile(lookup.Findings)
		r.hosts = append(r.hosts, &host{Lookup: lookup, causes: causes})
	}
	return r
}

// finding is a diagnostic as the server sent it, with the host that it rests on, if any.
type finding struct {
	raw  json.RawMessage
	at   lsp.Range
	host *host
}

// screen gives deliver the findings that can be trusted. It waits only if a host must be asked first.
func (s *session) screen(d *document, diagnostics json.RawMessage, deliver func(json.RawMessage)) {
	var all []json.RawMessage
	if d == nil || s.isFalse == nil || json.Unmarshal(diagnostics, &all) != nil || len(all) == 0 {
		deliver(diagnostics)
		return
	}
	findings := s.classify(d, all)
	var up, down []*host
	for _, h := range s.hosts {
		switch {
		case !slices.ContainsFunc(findings, func(f finding) bool { return f.host == h }):
		case h.down == nil:
			up = append(up, h)
		default:
			down = append(down, h)
		}
	}
	server := s.server
	s.checkHosts(up, func() {
		if server == s.server && server.replaced == "" {
			deliver(s.replaceUnchecked(findings))
		}
	})
	s.checkHosts(down, func() {}) // in case they are back
}

// classify drops the known false errors.
func (s *session) classify(d *document, all []json.RawMessage) (findings []finding) {
	text := d.sent.plain()
	lines := strings.Split(text, "\n")
	for _, raw := range all {
		var diagnostic lsp.Diagnostic
		_ = json.Unmarshal(raw, &diagnostic) // one of another shape matches no rule
		seen := plugin.Finding{Message: diagnostic.Message, Path: key(d.uri), Text: text}
		if n := diagnostic.Range.Start.Line; n >= 0 && n < len(lines) {
			seen.Line = lines[n]
		}
		if s.isFalse(seen) {
			s.recordRule("known false errors were dropped from " + d.uri)
			continue
		}
		f := finding{raw: raw, at: diagnostic.Range}
		for _, h := range s.hosts {
			if h.causes(seen) {
				f.host = h
			}
		}
		findings = append(findings, f)
	}
	return findings
}

// replaceUnchecked puts one note in place of all the findings whose host is down.
func (s *session) replaceUnchecked(findings []finding) json.RawMessage {
	kept := []json.RawMessage{}
	note := lsp.Diagnostic{Severity: lsp.SeverityInformation, Source: lsp.OwnSource}
	var gaps []string
	for _, f := range findings {
		if f.host == nil || f.host.down == nil {
			kept = append(kept, f.raw)
			continue
		}
		if gaps == nil {
			note.Range = f.at
		}
		gaps = append(gaps, fmt.Sprintf("%s (%v)", f.host.What, f.host.down))
	}
	if gaps != nil {
		slices.Sort(gaps)
		note.Message = "Not checked: " + strings.Join(slices.Compact(gaps), "; ") +
			". The rest of the file was checked."
		s.recordRule(note.Message)
		kept = append(kept, lsp.Raw(note))
	}
	return lsp.Raw(kept)
}

// recordRule notes in the record, once, that a rule applied.
func (s *session) recordRule(message string) {
	if !s.applied[message] {
		s.applied[message] = true
		s.warn(provenance.Rule, message)
	}
}

// checkHosts asks the hosts side by side, and then runs next in the loop.
// If one is back, the server is replaced first, as it remembers a failed look-up for good.
func (s *session) checkHosts(hosts []*host, next func()) {
	if len(hosts) == 0 {
		next()
		return
	}
	go func() {
		results := make([]error, len(hosts))
		var all sync.WaitGroup
		for i, h := range hosts {
			all.Go(func() { results[i] = s.plugin.Reach(context.Background(), s.env, h.Lookup) })
		}
		all.Wait()
		s.after(0, func() {
			for i, h := range hosts {
				if h.down != nil && results[i] == nil {
					s.server.replace("the host for " + h.What + " answers again")
				}
				h.down = results[i]
			}
			next()
		})
	}()
}

// cutOffHangingHosts replaces a server that may be waiting for a host that is down.
func (s *session) cutOffHangingHosts() {
	s.checkHosts(s.hosts, func() {
		for _, h := range s.hosts {
			if h.down != nil && !h.cutOff && s.awaitsAnyReport() {
				s.server.replace(h.down.Error())
			}
		}
	})
}

// cutOffEnv marks the hosts that are down as cut off for a new server, and returns the variables that do it.
func (s *session) cutOffEnv() (env []string) {
	for _, h := range s.hosts {
		h.cutOff = h.down != nil
		if h.cutOff && h.CutOff.Env != "" {
			env = append(env, h.CutOff.Env+"="+deadAddress)
		}
	}
	return env
}
