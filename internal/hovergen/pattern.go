package hovergen

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// rewritePatterns puts each pattern below v into a form that jsonschema can compile.
// It notes the originals of those that name keys.
func rewritePatterns(v *value, originals map[string]string) {
	if p := v.get("pattern"); p.is('"') {
		p.text = goPattern(p.text)
	}
	if props := v.get("patternProperties"); props.is('{') {
		fields := make(map[string]*value, len(props.names))
		for i, name := range props.names {
			pattern := goPattern(name)
			for fields[pattern] != nil {
				pattern += "(?:)"
			}
			props.names[i], fields[pattern] = pattern, props.fields[name]
			if pattern != name {
				originals[pattern] = name
			}
		}
		props.fields = fields
	}
	for _, member := range v.all {
		rewritePatterns(member, originals)
	}
}

// inexact starts a pattern that matches more than its original did. It matches nothing itself.
const inexact = "(?:inexact){0}"

// goPattern turns an ECMAScript pattern into one of Go's, which lack lookaround and
// backreferences: those conditions are dropped. A pattern that is wrong in both stays wrong.
func goPattern(pattern string) string {
	if _, err := syntax.Parse(pattern, syntax.Perl); err == nil {
		return pattern
	}
	token := regexp.MustCompile(`(?s)\\u[[:xdigit:]]{4}|\\k<\w+>|\\.|\[(?:\\.|[^\]])*\]|\(\?<?[=!]|[()]`)
	codePoint := regexp.MustCompile(`\\\\|\\u[[:xdigit:]]{4}`)
	var prefix string
	var closers []string
	out := token.ReplaceAllStringFunc(pattern, func(t string) string {
		switch {
		case t == "(":
			closers = append(closers, ")")
		case t[0] == '(':
			t, prefix = "(?:(?:", inexact
			closers = append(closers, "){0})")
		case t == ")" && len(closers) > 0:
			t, closers = closers[len(closers)-1], closers[:len(closers)-1]
		case t == "[^]":
			t = "(?s:.)"
		case t == "[]":
			t = `[^\s\S]`
		case t[0] == '\\' && strings.ContainsAny(t[1:2], "k123456789"):
			t, prefix = "(?s:.*)", inexact
		}
		return codePoint.ReplaceAllStringFunc(t, func(c string) string {
			if c == `\\` {
				return c
			}
			return `\x{` + c[2:] + "}"
		})
	})
	_, err := syntax.Parse(out, syntax.Perl)
	bad, failed := errors.AsType[*syntax.Error](err)
	if !failed {
		return prefix + out
	}
	// These are valid in ECMAScript and not in Go: \cA, a{2000} and \p{Script=Han}.
	goOnlyErrors := []syntax.ErrorCode{syntax.ErrInvalidEscape, syntax.ErrInvalidRepeatSize, syntax.ErrLarge}
	isUnknownClass := bad.Code == syntax.ErrInvalidCharRange && strings.Contains(bad.Expr, `\`)
	if isUnknownClass || slices.Contains(goOnlyErrors, bad.Code) {
		return inexact
	}
	return pattern
}

// splitPattern is [goPattern] for the table, which can also express the commonest lookaround,
// ^(?!unless)match.
func splitPattern(pattern string) (match, unless string, exact bool) {
	valid := func(p string) bool {
		_, err := syntax.Parse(p, syntax.Perl)
		return err == nil
	}
	if rest, ok := strings.CutPrefix(pattern, "^(?!"); ok && len(rest) < 1000 {
		for i, char := range rest {
			if char == ')' && valid(rest[:i]) && valid(rest[i+1:]) {
				return "^" + rest[i+1:], "^(?:" + rest[:i] + ")", true
			}
		}
	}
	match, loose := strings.CutPrefix(goPattern(pattern), inexact)
	return match, "", !loose
}
