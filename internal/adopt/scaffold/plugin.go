package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"pinbot/internal/adopt"
	"pinbot/internal/base/hint"
	"pinbot/internal/base/plain"
	"pinbot/internal/bump"
	"pinbot/internal/config"
	"pinbot/internal/plugin"
)

const marketplace = ".claude-plugin/marketplace.json"

// Plugin describes a new plugin.
type Plugin struct {
	Release                  // of the language server
	Name, Owner, Marketplace string
	Languages                map[string]string // by extension
	Server                   plugin.Server     // assets and a program that are left out are worked out
	Schema                   string            // the asset for hover text; found if empty
	Pinbot                   *Release          // where the launcher gets pinbot-lsp; nil if users install it
}

var (
	pluginName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
	notInName  = regexp.MustCompile(`[^a-z0-9]+`)
)

// Kebab spells a name as Claude Code wants those of plugins and marketplaces.
func Kebab(name string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-")
}

// Plugin plans a plugin with its pins, its entry in the marketplace, and its targets. It completes spec.
func (p Project) Plugin(ctx context.Context, spec *Plugin) error {
	if !pluginName.MatchString(spec.Name) {
		return hint.Add(bump.Usagef("%q cannot name a plugin", spec.Name),
			"give --name, in lower-case letters, digits and dashes")
	}
	dir := "plugins/" + spec.Name
	if p.has(dir) {
		return hint.Add(bump.Usagef("%s exists, and init overwrites nothing", dir), "choose another --name")
	}
	manifest := dir + "/.claude-plugin/plugin.json"
	if err := p.create(manifest, "plugin.json.tmpl", spec); err != nil {
		return err
	}
	if err := p.list(spec, dir); err != nil {
		return err
	}
	if err := p.pinServer(ctx, spec, dir, manifest); err != nil {
		return err
	}
	if err := p.hook(spec, dir); err != nil {
		return err
	}
	if spec.Pinbot == nil {
		return p.create(dir+"/libexec/launch", "launch.tmpl", launch{})
	}
	return p.pinRuntime(ctx, dir, *spec.Pinbot)
}

// hook plans what tells the model of a launcher that fails, after an edit of one of the server's files.
func (p Project) hook(spec *Plugin, dir string) error {
	var endings []string
	for _, extension := range slices.Sorted(maps.Keys(spec.Languages)) {
		endings = append(endings, regexp.QuoteMeta(extension))
	}
	if err := p.create(dir+"/hooks/hooks.json", "hooks.json.tmpl", "("+strings.Join(endings, "|")+")"); err != nil {
		return err
	}
	return p.create(dir+"/libexec/hook", "hook.tmpl", nil)
}

// pinServer plans server.json and the server's target.
func (p Project) pinServer(ctx context.Context, spec *Plugin, dir, manifest string) error {
	server, v := &spec.Server, spec.Version
	assets := spec.platformAssets()
	maps.Copy(assets, server.Assets)
	if len(assets) == 0 {
		return hint.Add(bump.Usagef("cannot tell which asset of %s is for which platform", spec.Upstream),
			"name them, as in --asset linux/amd64=NAME")
	}
	for platform, name := range assets {
		assets[platform] = adopt.Template(name, v)
	}
	server.Assets = assets
	server.VariablePrefix = strings.ToUpper(strings.ReplaceAll(spec.Name, "-", "_"))
	if _, err := plugin.ParseServer(server.Marshal()); err != nil {
		return bump.Usagef("%w", err)
	}

	t := config.Target{
		Name:   spec.Name,
		Assets: slices.Compact(slices.Sorted(maps.Values(assets))),
		Bump:   texts(manifest),
		Pins:   []config.Pin{{File: config.Text{Value: dir + "/pins.json"}}},
		Probe:  config.Probe{Plugin: config.Text{Value: dir}},
	}
	programs := len(t.Assets)
	spec.Schema = cmp.Or(spec.Schema, spec.schemaAsset())
	if spec.Schema != NoSchema {
		t.Hover = config.Hover{Schema: adopt.Template(spec.Schema, v), Output: config.Text{Value: dir + "/hover.json"}}
		t.Assets = append(t.Assets, t.Hover.Schema)
	}
	files, err := p.add(ctx, t, spec.Release)
	if err != nil {
		if spec.Schema != NoSchema && strings.HasPrefix(err.Error(), spec.Schema) {
			err = hint.Add(err, "name another asset with --schema, or go without hover: --schema %s", NoSchema)
		}
		return err
	}
	server.Program, err = spec.program(files[:programs])
	if err != nil {
		return err
	}
	return p.put(dir+"/server.json", server.Marshal())
}

// list adds the plugin to the marketplace, as text, so that the rest of a user's file stays as it is.
func (p Project) list(spec *Plugin, dir string) error {
	if !p.has(marketplace) {
		if err := p.create(marketplace, "marketplace.json.tmpl", spec); err != nil {
			return err
		}
	}
	data, err := p.Files.ReadFile(marketplace)
	if err != nil {
		return err
	}
	body := plain.TrimBOM(data)
	root, err := hujson.Parse(body)
	if err != nil {
		return bump.Usagef("%s is not JSON in UTF-8: %w", marketplace, err)
	}
	spec.Marketplace = cmp.Or(stringAt(&root, "/name"), spec.Marketplace)
	plugins := cmp.Or(root.Find("/plugins"), &hujson.Value{})
	list, ok := plugins.Value.(*hujson.Array)
	if !ok {
		return bump.Usagef(`%s has no list "plugins"`, marketplace)
	}
	for i := range list.Elements {
		if stringAt(&root, "/plugins/"+strconv.Itoa(i)+"/name") == spec.Name {
			return hint.Add(bump.Usagef("%s has a plugin %s already", marketplace, spec.Name), "choose another --name")
		}
	}

	unit := "  "
	if m := regexp.MustCompile(`(?m)^[ \t]+`).Find(body); m != nil {
		unit = string(m)
	}
	entry := fmt.Sprintf("\n\t\t{\n\t\t\t\"name\": %q,\n\t\t\t\"source\": %q\n\t\t}", spec.Name, "./"+dir)
	at := plugins.StartOffset + 1
	if n := len(list.Elements); n > 0 {
		at, entry = list.Elements[n-1].EndOffset, ","+entry
	} else {
		entry += "\n\t"
	}
	entry = strings.ReplaceAll(entry, "\t", unit)
	if bytes.Contains(body, []byte("\r\n")) {
		entry = strings.ReplaceAll(entry, "\n", "\r\n")
	}
	at += len(data) - len(body)
	return p.Files.WriteFile(marketplace, slices.Concat(data[:at], []byte(entry), data[at:]))
}

func stringAt(root *hujson.Value, pointer string) string {
	if v := root.Find(pointer); v != nil {
		if literal, ok := v.Value.(hujson.Literal); ok && literal.Kind() == '"' {
			return literal.String()
		}
	}
	return ""
}
