//go:build pjrt || (!nopjrt && !(linux && arm64))

package main

import (
	"github.com/weft/weft"
	"github.com/weft/weft/pjrt"
)

// loadPlugin starts the plugin, for the life of the process, and returns the option that chooses its device.
func (f *pluginFlags) loadPlugin() (weft.Option, error) {
	var options []pjrt.Option
	for name, value := range f.settings {
		options = append(options, pjrt.WithSetting(name, value))
	}
	if f.fastProducts {
		options = append(options, pjrt.WithFastProducts())
	}
	plugin, err := pjrt.Load(f.plugin, options...)
	if err != nil {
		return weft.Option{}, err
	}
	return plugin.OnDevice(f.device), nil
}
