package pins

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"pinbot/internal/base/hint"
	"pinbot/internal/config"
	"pinbot/internal/upstream/version"
)

// place is one pinned value in a user's file.
type place struct {
	span
	asset string // whose hash or size it is, by its name in pinbot.yml
	text  string
	line  int
}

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
	if len(matches) == 0 && bytes.IndexByte(data, 0) >= 0 {
		return nil, hint.Add(errors.New("it matches nowhere"), "the file looks like UTF-16; save it as UTF-8")
	} else if len(matches) == 0 {
		return nil, hint.Add(errors.New("it matches nowhere"),
			"copy the text from the file, and put a placeholder where the value is")
	}

	var found []place
	first := map[[2]string]place{} // by kind and asset
	lines := lineCounter{data: data}
	for _, m := range matches {
		for _, s := range m.values {
			here := place{span: s, text: string(data[s.start:s.end]), line: lines.at(s.start)}
			if s.kind != "version" && s.kind != "tag" {
				if here.asset, err = owner(m, t, pin); err != nil {
					return nil, err
				}
			}
			// In tool-1.0-386.zip, nothing says whether 386 is part of the version.
			if v, _ := version.Parse(here.text); s.end == m.end && v.Mixed() && joins(data, s.end, s.end+1) {
				return nil, hint.Add(fmt.Errorf("it is ambiguous: the version on line %d may be %s, or less", here.line, v),
					"add the text that follows it")
			}
			key := [2]string{s.kind, here.asset}
			if other, seen := first[key]; !seen {
				first[key] = here
			} else if !strings.EqualFold(other.text, here.text) {
				return nil, hint.Add(fmt.Errorf("it is ambiguous: it matches %s on line %d and %s on line %d", other.text, other.line, here.text, here.line),
					"add the text around the one that you mean")
			}
			found = append(found, here)
		}
	}
	return found, nil
}

// owner returns the asset that a match's hash or size belongs to.
func owner(m match, t config.Target, pin config.Pin) (string, error) {
	asset := pin.Asset
	if only := hashed(t); len(only) == 1 {
		asset = cmp.Or(asset, only[0])
	}
	for i, a := range m.assets {
		if i > 0 && a.kind != asset {
			return "", hint.Add(fmt.Errorf("it is ambiguous: one match names both %s and %s", asset, a.kind),
				"use {asset} once")
		}
		asset = a.kind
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
