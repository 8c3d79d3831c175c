package source

import (
	"regexp"
	"slices"
	"strings"

	"pinbot/internal/upstream/version"
)

// Variable is a name that is given a value. Its Spot is where the value starts.
type Variable struct {
	Spot
	Name, Value string
	scope       int // the indentation of the block that can use it
}

// reference is a use of a variable, or a gap that is filled in when the file runs.
const reference = `\$?\{\{[^{}\n]*\}\}` + // GitHub Actions, Jinja, Go templates
	`|<< *[\w.-]+ *>>` + // CircleCI
	`|\$\{(?:[^{}\n]|\{[^{}\n]*\})*\}|\$\((?:[^()\n]|\([^()\n]*\))*\)` + // shells, make, Nix
	`|\$+(?:(?i:env|script|global):)?\w+` +
	`|[#%]?\{[\w.\[\]]*\}|%\(\w+\)s` + // Ruby, RPM, Python, Starlark
	`|%[A-Z]\w+%|%[sdv]` + // cmd.exe, printf
	`|["']\s*\+\s*[\w.$]+(?:\s*\+\s*["'])?` // "a" + b + "c"

// seam joins two pieces of text: an escape, a continued line, or two strings side by side.
const seam = `\\(?:\r?\n[ \t]*)?|["'](?:\s*\+)?\s+f?["']|["']`

// word is text up to a space or a quote that ends it. Those inside or beside a reference do not.
const word = `(?:"?(?:` + reference + `)(?:"[/._-])?|\\(?:/|\r?\n[ \t]*)|/["'](?: *\+)?\r?\n\s*f?["']|[^\s"'` + "`" +
	`<>,;(){}\[\]\\|])+`

var (
	references = regexp.MustCompile(`(` + reference + `)|` + seam)
	words      = regexp.MustCompile(word)
	value      = regexp.MustCompile(`^(?:&\w+ +)?(?:[fr]?["'` + "`" + `])?(` + word + `)?`)
	// In a reference: the variable's name, and what is done to its value.
	referent = regexp.MustCompile(`^\W*(?:(?i:env|script|global):)?(\w+(?:[.-][A-Za-z_]\w*)*)(.*?)(?:\)s|` +
		`\s*(?:\}\}?|\)|>>|%|\+\s*["']))?$`)
	assignment = regexp.MustCompile(`(?m)^[ \t]*(?:(?:ENV|%global|%define) +|(?i:set)\( *)(\w+)[ \t]+` +
		`|(\[ +"?\$\{?)?([A-Za-z_][\w.-]*)(?:["']?[ \t]*(?:=>|[:?]?==?)|(?:: \w+ =|["']:|:[ \t]))[ \t]*` +
		`|^[ \t]*(\w+) +["']`)
	listEntry = regexp.MustCompile(`(?:=\s|^\s+)[^=]*?(?:[\w-]+=\S+\s+)*[\w-]+=$`)
	lastName  = regexp.MustCompile(`[\w.-]+$`)
	// holder matches a key such as `env:`, whose variables are meant for the block around it.
	holder = regexp.MustCompile(`^(?:env|environment|vars|variables|parameters|inputs|args|locals|let)$`)
)

func (f *File) findVariables() {
	for _, m := range assignment.FindAllStringSubmatchIndex(f.Code, -1) {
		if m[4] >= 0 || strings.Contains(f.Code[m[0]:m[1]], "==") { // a comparison
			continue
		}
		name := f.Code[max(m[2], m[6], m[8]):max(m[3], m[7], m[9])]
		v := value.FindStringSubmatchIndex(Spot{f, m[1]}.After())
		if v[2] < 0 {
			continue
		}
		at := Spot{f, m[1] + v[2]}
		variable := Variable{at, name, f.Code[at.At : m[1]+v[3]], at.Indent()}
		if name == "default" { // of a parameter, whose name is on a line above
			at, variable.Name = at.parent()
		}
		if outer, key := at.parent(); holder.MatchString(key) {
			variable.scope = outer.Indent()
		}
		f.Variables = append(f.Variables, variable)
		keys := []string{variable.Name, "*" + strings.ToLower(variable.Name)}
		if _, isVersion := version.Parse(variable.Value); isVersion && listEntry.MatchString(variable.Before()) {
			keys = append(keys, "+"+Subject(name))
		}
		for _, key := range keys {
			f.byName[key] = append(f.byName[key], variable)
			f.Crowded = f.Crowded || len(f.byName[key]) > MaxAlike
		}
	}
}

// parent returns the line that opens s's block, and its last word.
func (s Spot) parent() (Spot, string) {
	for _, l := range slices.Backward(s.File.lines[max(0, s.Line()-40) : s.Line()-1]) {
		if l.indent < s.Indent() {
			opener := Spot{s.File, l.start}
			return opener, lastName.FindString(strings.TrimRight(opener.After(), " \t\r:={[(\"'"))
		}
	}
	return s, ""
}

// Block returns the last word of the line that opens s's block.
func (s Spot) Block() string {
	_, word := s.parent()
	return word
}

// Key returns the variable whose value holds s.
func (s Spot) Key() (Variable, bool) {
	i, _ := slices.BinarySearchFunc(s.File.Variables, s.At+1, func(v Variable, at int) int { return v.At - at })
	if i == 0 || s.At >= s.File.Variables[i-1].At+len(s.File.Variables[i-1].Value) {
		return Variable{}, false
	}
	return s.File.Variables[i-1], true
}

// Named returns the variables with a name, in another letter case if there is none in this one.
func (f *File) Named(name string) []Variable {
	if exact := f.byName[name]; exact != nil {
		return exact
	}
	return f.byName["*"+strings.ToLower(name)]
}

// listed finds TOOL_VERSION in an entry such as "tools += tool=v1.2.3", from which a loop would set it.
func (f *File) listed(name string) (Variable, bool) {
	entries := f.byName["+"+Subject(name)]
	if len(entries) != 1 || !HoldsVersion(name) {
		return Variable{}, false
	}
	return entries[0], true
}

// Uses returns the references to v in its file. If the name is set more than
// once, those are the ones before its next value.
func (v Variable) Uses() []Spot {
	from, to := 0, len(v.File.Code)
	if all := v.File.Named(v.Name); len(all) > 1 {
		from = v.At
		if next := slices.Index(all, v) + 1; 0 < next && next < len(all) {
			to = all[next].At
		}
	}
	code := v.File.Code[from:to]
	var uses []Spot
	for _, at := range Occurrences(code, v.Name) {
		use, end := Spot{v.File, from + at}, at+len(v.Name)
		isReference := at > 0 && strings.IndexByte("${(.%", code[at-1]) >= 0
		if isReference && (end == len(code) || !isName(code[end])) && use.Line() != v.Line() {
			uses = append(uses, use)
		}
	}
	return uses
}

func isName(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
