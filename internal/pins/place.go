package pins

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/upstream/version"
)

// place is one pinned value in a user's file.
type place struct {
	span // for a hash, a size or a stamp, it names the asset as pinbot.yml does
	text string
	line int
}

func (p place) value() Value { return Value{p.start, p.end, p.kind, p.spelling, p.asset} }

// places returns everything that a pin's patterns match in its file.
func places(t config.Target, pin config.Pin, data []byte) ([]place, error) {
	var all []place
	for _, text := range pin.Patterns {
		found, err := placesOf(text.Value, t, pin, data)
		if err != nil {
			return nil, text.Errorf("%s: pattern '%s': %w", pin.File.Value, strings.TrimSpace(text.Value), err)
		}
		all = append(all, found...)
	}
	return all, nil
}

func placesOf(text string, t config.Target, pin config.Pin, data []byte) ([]place, error) {
	p, err := compile(text, t)
	if err != nil {
		return nil, err
	}
	matches := p.find(data)
	if len(matches) == 0 {
		remedy := "copy the text from the file, and put a placeholder where the value is"
		if bytes.IndexByte(data, 0) >= 0 {
			remedy = "the file looks like UTF-16; save it as UTF-8"
		}
		return nil, hint.Add(errors.New("it matches nowhere"), "%s", remedy)
	}

	var found []place
	first := map[group]place{}
	lines := lineCounter{data: data}
	for _, m := range matches {
		for _, s := range m.values {
			here := place{span: s, text: string(data[s.start:s.end]), line: lines.at(s.start)}
			// In tool-1.0-386.zip, nothing says whether 386 is part of the version.
			v, _ := version.Parse(here.text)
			if s.end == m.end && s.kind != Stamp && v.Mixed() && joins(data, s.end, s.end+1) {
				err := fmt.Errorf("it is ambiguous: the version on line %d may be %s, or less", here.line, v)
				return nil, hint.Add(err, "add the text that follows it")
			}
			assets, err := owners(s, m, t, pin)
			if err != nil {
				return nil, err
			}
			for _, asset := range assets {
				here.asset = asset
				other, seen := first[here.group]
				if !seen {
					first[here.group] = here
				} else if !strings.EqualFold(unescape(other.text), unescape(here.text)) {
					err := fmt.Errorf("it is ambiguous: it matches %s on line %d and %s on line %d",
						other.text, other.line, here.text, here.line)
					return nil, hint.Add(err, "add the text around the one that you mean")
				}
				found = append(found, here)
			}
		}
	}
	return found, nil
}

var unescape = strings.NewReplacer("%2B", "+", "%2b", "+", "%2F", "/", "%2f", "/").Replace

// owners returns the assets that a value belongs to. For a version or a tag, that is the one asset "".
func owners(value span, m match, t config.Target, pin config.Pin) ([]string, error) {
	if value.kind == Version || value.kind == Tag {
		return []string{""}, nil
	}
	asset, err := owner(m, t, pin)
	stamped := slices.DeleteFunc(slices.Clone(t.Assets), func(a string) bool {
		return !strings.Contains(a, version.Wildcard)
	})
	switch {
	case value.kind != Stamp:
		return []string{asset}, err
	case value.asset != "":
		return []string{value.asset}, nil
	case slices.Contains(stamped, asset):
		return []string{asset}, nil
	case len(stamped) == 0:
		return nil, hint.Add(errors.New("no asset has a stamp"), "put a * in its place in the asset's name")
	default:
		return stamped, nil
	}
}

// owner returns the asset that a match's hash or size belongs to.
func owner(m match, t config.Target, pin config.Pin) (string, error) {
	asset := pin.Asset
	if only := hashed(t); len(only) == 1 {
		asset = cmp.Or(asset, only[0])
	}
	for i, a := range m.assets {
		if i > 0 && a.asset != asset {
			return "", hint.Add(fmt.Errorf("it is ambiguous: one match names both %s and %s", asset, a.asset),
				"use {asset} once")
		}
		asset = a.asset
	}
	if asset == "" {
		return "", hint.Add(errors.New("it does not say which asset it is for"),
			"use {asset} in it, or add `asset:` beside `file:`")
	}
	return asset, nil
}

// lineCounter numbers the lines of rising offsets in one pass.
type lineCounter struct {
	data         []byte
	offset, line int
}

func (c *lineCounter) at(offset int) int {
	c.line += bytes.Count(c.data[c.offset:offset], []byte("\n"))
	c.offset = offset
	return c.line + 1
}
