package bridge

import "github.com/weft/weft/internal/compiler"

var (
	// OnDevice returns the weft.Option that has a function or a model run on d.
	OnDevice func(d compiler.Device) any

	// DeviceOf returns the device of a weft.Option from OnDevice.
	DeviceOf func(option any) compiler.Device
)
