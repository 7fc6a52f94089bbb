//go:build pjrt || (!nopjrt && !(linux && arm64))

package main

import (
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/pjrt"
)

// loadPlugin starts the plugin, for the life of the process.
func (f *pluginFlags) loadPlugin() (compiler.Device, error) {
	var options []pjrt.Option
	for name, value := range f.settings {
		options = append(options, pjrt.WithSetting(name, value))
	}
	if f.fastProducts {
		options = append(options, pjrt.WithFastProducts())
	}
	plugin, err := pjrt.Load(f.plugin, options...)
	if err != nil {
		return nil, err
	}
	return bridge.DeviceOf(plugin.OnDevice(f.device)), nil
}
