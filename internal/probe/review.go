package probe

import (
	"context"

	"pinbot/internal/upstream"
)

// Review compares r with the pinned release, which may be nil.
func (r *Release) Review(_ context.Context, _ *upstream.Release, _ upstream.Fetcher, _ string) (Report, error) {
	return Report{}, nil
}

// Local is the asset for this machine.
func (r *Release) Local() Asset { return Asset{Name: r.Files[0].Name, Path: r.Files[0].Path} }
