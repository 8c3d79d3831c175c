package templates

import "embed"

// Init holds the files that init writes, under init/. Their actions are between [[ and ]],
// as CI files have their own use for braces.
//
//go:embed init
var Init embed.FS
