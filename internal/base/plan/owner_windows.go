package plan

// copyOwner does nothing: on Windows a new file takes its access rights from its folder.
func copyOwner(_, _ string) error { return nil }
