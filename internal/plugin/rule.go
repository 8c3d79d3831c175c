package plugin

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Rule picks out findings of a server. Each field is a regular expression, and each that is set must match.
type Rule struct {
	Message string `json:"message"`
	Path    string `json:"path,omitempty"` // of the document
	Line    string `json:"line,omitempty"` // the line on which the finding starts
	// Text is looked for in the whole document. In it, {name} stands for what
	// the group (?<name>…) of Message or Line matched.
	Text string `json:"text,omitempty"`
}

// Finding is a diagnostic as a rule sees it.
type Finding struct{ Message, Path, Line, Text string }

// Matcher reports whether a finding is one that some rules pick out.
type Matcher func(Finding) bool

// Compile returns the matcher for a list of rules.
func Compile(rules []Rule) (Matcher, error) {
	var matchers []Matcher
	for _, rule := range rules {
		matcher, err := rule.compile()
		if err != nil {
			return nil, err
		}
		matchers = append(matchers, matcher)
	}
	return func(f Finding) bool {
		return slices.ContainsFunc(matchers, func(matches Matcher) bool { return matches(f) })
	}, nil
}

func (r Rule) compile() (Matcher, error) {
	if r.Message == "" {
		return nil, errors.New(`a rule needs a "message"`)
	}
	message, errMessage := regexp.Compile(r.Message)
	path, errPath := regexp.Compile("(?i)" + r.Path)
	line, errLine := regexp.Compile(r.Line)
	_, errText := regexp.Compile(r.Text)
	if err := errors.Join(errMessage, errPath, errLine, errText); err != nil {
		return nil, err
	}
	return func(f Finding) bool {
		if !message.MatchString(f.Message) || !path.MatchString(filepath.ToSlash(f.Path)) || !line.MatchString(f.Line) {
			return false
		}
		name := group(message, f.Message) + group(line, f.Line)
		found, _ := regexp.MatchString(strings.ReplaceAll(r.Text, "{name}", regexp.QuoteMeta(name)), f.Text)
		return found // a name that is not UTF-8 matches nothing
	}, nil
}

// group returns what the group "name" matches in text, which re must match.
func group(re *regexp.Regexp, text string) string {
	index := re.SubexpIndex("name")
	if index < 0 {
		return ""
	}
	return re.FindStringSubmatch(text)[index]
}
