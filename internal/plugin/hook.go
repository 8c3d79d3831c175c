package plugin

import (
	"encoding/json"
	"fmt"
	"io"
)

// hookReply is what Claude Code adds to the result of an edit.
type hookReply struct {
	Output struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}

// Instruct reads the event of an edit, and answers with the instruction of the plugin in dir if the file is in scope.
func Instruct(dir string, env Env, in io.Reader, out io.Writer) error {
	p, err := Load(dir)
	if err != nil {
		return err
	}
	var event struct {
		Input struct {
			Path string `json:"file_path"`
		} `json:"tool_input"`
	}
	if err := json.NewDecoder(in).Decode(&event); err != nil {
		return fmt.Errorf("cannot read the hook's event: %w", err)
	}
	scope, _ := p.Scope(env) // serve reports a bad pattern
	if p.Server.Instruction == "" || !scope.HasFile(event.Input.Path) {
		return nil
	}
	var reply hookReply
	reply.Output.Event, reply.Output.Context = "PostToolUse", p.Server.Instruction
	return json.NewEncoder(out).Encode(reply)
}
