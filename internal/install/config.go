package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"seance/internal/hermes"
	"seance/internal/yamledit"
)

// HeadroomToolset is the toolset that holds the Headroom plugin's tool.
const HeadroomToolset = "headroom"

// configFile is a profile's config, and the bytes that it was read from.
type configFile struct {
	hermes.Config
	source []byte // Nil if there is no file.
}

// ReadConfig reads a profile's config, which is empty if there is none.
func ReadConfig(p hermes.Profile) (hermes.Config, error) {
	file, err := new(Installer).readConfig(p)
	return file.Config, err
}

func (in *Installer) readConfig(p hermes.Profile) (configFile, error) {
	source, err := in.read(p.Config())
	if err != nil {
		return configFile{}, err
	}
	document, err := yamledit.Parse(source)
	return configFile{hermes.Config{Document: document}, source}, err
}

// enable lists the plugin in the config, or says how to.
func (in *Installer) enable(p Plugin) {
	config, err := in.readConfig(p.Profile)
	switch {
	case err != nil:
		in.fault(leftAlone(p, hermes.EnabledList(), p.Name, err))
		return
	case config.Disabled(p.Name):
		in.tell("left %s off, because plugins.disabled in %s lists it", p.Name, p.Profile.Config())
		return
	case !config.Enabled(p.Name) && awaitsMigration(p, config):
		in.fault(fmt.Errorf("left %s unchanged: it is from an older Hermes, and enabling %s now would turn your other plugins off; run `%s`, which enables them all",
			p.Profile.Config(), p.Name, p.Profile.Command("config migrate")))
		return
	}
	in.fault(in.addToList(p, hermes.EnabledList(), p.Name))
	if p.Name != HeadroomPlugin {
		return
	}
	for _, platform := range config.Hiding(HeadroomToolset) {
		path := hermes.ToolsetList(platform)
		if toolsets, _ := config.Get(path...); toolsets == nil {
			// A list with only our toolset would take the default ones away.
			in.fault(fmt.Errorf("the Headroom tool is hidden on %s; turn it on with `%s`", platform, p.Profile.Command("tools")))
		} else {
			in.fault(in.addToList(p, path, HeadroomToolset))
		}
	}
}

// awaitsMigration reports whether Hermes has yet to enable plugins that are not ours.
func awaitsMigration(p Plugin, config configFile) bool {
	theirs := func(name string) bool { return name != StatusPlugin && name != HeadroomPlugin }
	return config.source != nil && slices.ContainsFunc(config.AwaitingMigration(p.Profile), theirs)
}

func (in *Installer) addToList(p Plugin, path []string, name string) error {
	config, err := in.readConfig(p.Profile)
	if err == nil && config.Lists(path, name) {
		return nil
	}
	var result []byte
	var edit yamledit.Edit
	if err == nil {
		result, edit, err = config.Add(path, name)
	}
	if err == nil {
		err = in.rewriteConfig(p.Profile, config.source, result)
	}
	if err != nil {
		return leftAlone(p, path, name, err)
	}
	in.tell("added %s to %s in %s", name, strings.Join(path, "."), p.Profile.Config())
	if in.Preview != nil {
		return nil
	}
	kept := p.receipt()
	kept.Edits = slices.DeleteFunc(kept.Edits, func(earlier configEdit) bool { return slices.Equal(earlier.Path, path) })
	kept.Edits = append(kept.Edits, configEdit{path, name, edit, config.source == nil})
	return p.keep(kept)
}

func leftAlone(p Plugin, path []string, name string, cause error) error {
	return fmt.Errorf("left %s unchanged, because %w; to finish, add the line `- %s` under %s there",
		p.Profile.Config(), cause, name, strings.Join(path, "."))
}

func (in *Installer) rewriteConfig(p hermes.Profile, before, after []byte) error {
	if p.Managed() {
		return errors.New("it is managed by a package manager")
	}
	return in.rewrite(p.Config(), before, after)
}

// undo takes back one edit of ours, if it is still there.
func (in *Installer) undo(p hermes.Profile, edit configEdit) error {
	config, err := in.readConfig(p)
	if err == nil && !config.Lists(edit.Path, edit.Name) {
		return nil
	}
	var result []byte
	if err == nil {
		result, err = config.Remove(edit.Path, edit.Name, edit.Edit)
	}
	if err == nil {
		result = append([]byte{}, result...)
		if len(result) == 0 && edit.CreatedFile {
			result = nil
		}
		err = in.rewriteConfig(p, config.source, result)
	}
	list := strings.Join(edit.Path, ".")
	if err != nil {
		return fmt.Errorf("left %s unchanged, because %w; to finish, take %s out of %s there", p.Config(), err, edit.Name, list)
	}
	in.tell("took %s out of %s in %s", edit.Name, list, p.Config())
	return nil
}
