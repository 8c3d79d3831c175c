package adopt

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinbot/internal/pins/source"
	"pinbot/internal/upstream/version"
)

// No list tells which files a URL with gaps can lead to. This file makes the addresses that are worth asking for.

// maxAddresses bounds the requests for one URL.
const maxAddresses = 200

// vocabulary is the words that can fill a kind of gap.
type vocabulary struct {
	asked   *regexp.Regexp // in the name of the gap's variable
	usual   []string       // are always tried
	unusual []string       // are tried if the files mention them
}

var (
	systems = vocabulary{
		regexp.MustCompile(`(?i)os(?:type)?(?:\b|_)|kernel|uname -s|uname\W*$`),
		[]string{"linux", "darwin"},
		strings.Fields("Linux Darwin macos macOS osx mac windows Windows win freebsd openbsd netbsd solaris aix"),
	}
	processors = vocabulary{
		regexp.MustCompile(`(?i)arch|cpu|machine|uname -m`),
		strings.Fields("amd64 arm64 x86_64 aarch64 x64"),
		strings.Fields("arm armv6l armv7l armv7 armhf armel 386 i386 i686 x86 " +
			"ppc64le ppc64el ppc64 s390x riscv64 loong64"),
	}
	extensions = vocabulary{
		regexp.MustCompile(`(?i)ext|suffix|format|archive.?type`),
		[]string{"tar.gz", "zip"},
		strings.Fields("tar.xz tgz tar.bz2 .tar.gz .zip .exe"),
	}
	// platformWord is a whole platform, such as linux-x64 or a triple of Rust's.
	platformWord = regexp.MustCompile(`\b(?:\w+-){0,2}(?:linux|darwin|windows|macos)(?:[-_]\w+){0,2}\b`)
)

func (v vocabulary) words(code string) []string {
	unmentioned := func(word string) bool { return !strings.Contains(code, word) }
	return slices.Concat(v.usual, slices.DeleteFunc(slices.Clone(v.unusual), unmentioned))
}

// piece is a part of a URL: fixed text, or what a reference stood for on one run.
type piece struct{ text, reference string }

// piecesOf splits a URL at its gaps. The version is no gap, even where its variable is set more than once.
func piecesOf(l *link) []piece {
	start := l.pathStart()
	copies := copiesIn(l.Text[start:], l.version)
	arguments, nextArgument := strings.Split(l.formatArguments(), ","), 0
	var pieces []piece
	for i := range len(l.Text) {
		reference := l.Reference(i)
		covers := func(c spelled) bool { return c.start-1 <= i-start && i-start < c.end }
		if l.Text[i] != source.Gap[0] && slices.ContainsFunc(copies, covers) {
			reference = ""
		}
		index, err := strconv.Atoi(strings.Trim(reference, "{}"))
		if reference == "%s" || reference == "{}" {
			index, err = nextArgument, nil
			nextArgument++
		}
		if err == nil && index < len(arguments) {
			reference = strings.TrimSpace(arguments[index])
		}
		last := len(pieces) - 1
		if last >= 0 && pieces[last].reference == reference {
			pieces[last].text += l.Text[i : i+1]
		} else {
			pieces = append(pieces, piece{l.Text[i : i+1], reference})
		}
	}
	return pieces
}

// addressesOf returns the URLs that l may stand for. code is the text of the files that have to do with it.
func addressesOf(l *link, code string) []string {
	pieces := piecesOf(l)
	fillings := []map[string]string{{}} // each has a value for every reference so far
	for _, p := range pieces {
		if _, done := fillings[0][p.reference]; done || p.reference == "" {
			continue
		}
		var longer []map[string]string
		for _, value := range valuesFor(p, l.version, code) {
			for _, filling := range fillings {
				filling = maps.Clone(filling)
				filling[p.reference] = value
				longer = append(longer, filling)
			}
		}
		fillings = longer[:min(len(longer), maxAddresses)]
	}

	var addresses []string
	for _, filling := range fillings {
		var address strings.Builder
		for _, p := range pieces {
			if p.reference == "" {
				address.WriteString(p.text)
			} else {
				address.WriteString(filling[p.reference])
			}
		}
		addresses = append(addresses, address.String())
	}
	return addresses
}

// valuesFor returns what may fill a gap, the likeliest first.
func valuesFor(p piece, v version.Version, code string) []string {
	var values []string
	if !strings.Contains(p.text, source.Gap) {
		values = append(values, p.text)
	}
	isSystem := systems.asked.MatchString(p.reference)
	isProcessor := processors.asked.MatchString(p.reference)
	switch {
	case source.HoldsVersion(p.reference):
		values = append(values, v.String(), "v"+v.String())
		for _, s := range version.Spellings {
			values = append(values, s.Of(v))
		}
	case extensions.asked.MatchString(p.reference):
		values = slices.Concat(values, extensions.words(code), []string{""})
	case isSystem && !isProcessor:
		values = append(values, systems.words(code)...)
	case isProcessor && !isSystem:
		values = slices.Concat(values, processors.words(code), platformWord.FindAllString(code, 20))
	default:
		platforms := platformWord.FindAllString(code, 20)
		values = slices.Concat(values, systems.words(code), processors.words(code), platforms)
		for _, system := range systems.words(code) {
			for _, processor := range processors.words(code) {
				values = append(values, system+"-"+processor, system+"_"+processor, system+"/"+processor)
			}
		}
	}
	return distinct(values)
}

// distinct drops the repeats, and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
