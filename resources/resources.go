// Package resources holds the Hermes plugins that the binary installs.
package resources

import "embed"

// Plugins has a folder for each plugin, under "plugins".
//
//go:embed plugins/*/*.py plugins/*/*/*.py plugins/*/plugin.yaml
var Plugins embed.FS
