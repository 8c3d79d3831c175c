package inspect

import (
	"testing"

	"pinbot/internal/evidence"

	"github.com/google/go-cmp/cmp"
)

func TestCompare(t *testing.T) {
	before := []Program{
		{Path: "t-1.9/old"},
		{Path: "t-1.9/aid-1.9", Size: 4e6, Floors: map[string]string{"glibc": "2.34"}, Libraries: []string{"a", "b"}},
		{Path: "t-1.9/t", Size: 1e6, Floors: map[string]string{"glibc": "2.9"}, GoVersion: "go1.25",
			GoModules: map[string]string{"a": "v1", "b": "v1", "c": "v1"}},
		{Path: "t-1.9/cut"},
	}
	after := []Program{
		{Path: "t-1.10-rc/t", Size: 2e6, Floors: map[string]string{"glibc": "2.17"}, GoVersion: "go1.26",
			GoModules: map[string]string{"a": "v1", "b": "v2", "d": "v1"}},
		{Path: "t-1.10-rc/aid-1.10", Size: 4.4e6, Floors: map[string]string{"glibc": "2.17"},
			Libraries: []string{"a", "c\n"}},
		{Path: "t-1.10-rc/new"},
		{Path: "t-1.10-rc/cut", Damaged: true},
	}
	want := evidence.Findings{
		{Kind: evidence.Look, Text: "t-1.10-rc/t: needs glibc 2.17, was 2.9"},
		{Kind: evidence.Look, Text: "t-1.10-rc/t: size changed by +100%, from 1.00 MB to 2.00 MB"},
		{Kind: evidence.Detail, Text: "t-1.10-rc/t: Go version go1.26, was go1.25"},
		{Kind: evidence.Detail, Text: "t-1.10-rc/t: dependency b v2, was v1"},
		{Kind: evidence.Detail, Text: "t-1.10-rc/t: new dependency d v1"},
		{Kind: evidence.Detail, Text: "t-1.10-rc/t: dependency c dropped"},
		{Kind: evidence.Look, Text: "t-1.10-rc/aid-1.10: needs new shared libraries: c"},
		{Kind: evidence.Detail, Text: "new program t-1.10-rc/new"},
		{Kind: evidence.Look, Text: "t-1.10-rc/cut: the program is cut short or corrupt"},
		{Kind: evidence.Detail, Text: "the program t-1.9/old is gone"},
	}
	if diff := cmp.Diff(want, Compare(before, after)); diff != "" {
		t.Error(diff)
	}
	if got := append(Compare(before, before), Compare(nil, before)...); got != nil {
		t.Errorf("got %v, want nothing", got)
	}
}
