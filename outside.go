package weft

import (
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/dispatch"
)

// Back ends outside this package make their options here, so that it links none of them.
func init() {
	bridge.OnDevice = func(d compiler.Device) any {
		return Option{name: "OnDevice", valid: true, configure: func(c *dispatch.Config) { c.Backend, c.Device = compiler.PJRT, d }}
	}
	bridge.DeviceOf = func(option any) compiler.Device {
		config, _ := configure([]Option{option.(Option)})
		return config.Device
	}
}
