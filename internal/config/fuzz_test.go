package config

import (
	"errors"
	"testing"
)

// FuzzParse checks that each refusal names a line, and that each accepted target is whole.
func FuzzParse(f *testing.F) {
	f.Add("defaults: {group: g, min_age: 3d, pr: {title: '{name} {to}'}}\nexclude: ['a/**']\ntargets:\n" +
		"  a: &a {upstream: o/n, assets: [x], pins: [{lock: l}], signer: {key: k}, tag: ['v{version}']}\n" +
		"  b: {<<: *a, upstream: {page: 'https://h/', pattern: '{version}'}, assets: ['https://h/{tag}'],\n" +
		"      pins: [{file: f, patterns: ['{version}']}], checksums: '{asset}.sha256', ignore: ['*-*']}\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse([]byte(text))
		if _, hasLine := errors.AsType[*Error](err); err != nil && !hasLine {
			t.Errorf("no line in %v", err)
		}
		for _, target := range c.Targets {
			if target.Upstream == (Upstream{}) || len(target.Assets) == 0 || len(target.Pins) == 0 {
				t.Errorf("accepted %+v", target)
			}
		}
	})
}
