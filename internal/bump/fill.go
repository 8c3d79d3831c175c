package bump

import (
	"context"

	"pinbot/internal/base/plan"
	"pinbot/internal/config"
	"pinbot/internal/evidence/probe"
	"pinbot/internal/upstream"
)

// Fill plans a new target's pins and hover text from a release as update does, and returns the
// downloads. Our own version stays as it is.
func Fill(ctx context.Context, fetcher upstream.Fetcher, t config.Target, r *upstream.Release, p *plan.Plan) ([]upstream.File, error) {
	files, err := fetcher.Assets(ctx, t, r)
	if err != nil {
		return nil, err
	}
	examined, err := probe.Examine(t, r, files)
	if err != nil {
		return nil, err
	}
	_, err = edit(&task{target: t}, p, examined, false)
	return files, err
}
