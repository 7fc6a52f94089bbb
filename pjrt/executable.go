package pjrt

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/emit/offload"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/pjrt/internal/capi"
)

// executable is a module that a plugin has compiled, with its constants on the devices.
type executable struct {
	offload.Module  // without Main and Constants
	params, results []array.Type

	plugin       *Plugin
	handle       capi.Executable
	object       *object
	constants    []*constant // the module's, and then the position of each device if there are several
	scratchBytes int
}

// unsafeFlags are on by default, by platform. This one lets Max and Min lose a NaN.
var unsafeFlags = map[string][]string{"cpu": {"xla_cpu_enable_fast_min_max"}}

func (p *Plugin) load(m *offload.Module) (_ *executable, err error) {
	if err := checkOps(p.api.Attributes, m.Main); err != nil {
		return nil, err
	}
	text := printer.Options{FullPrecision: !p.fastProducts}.Print(m.Main)
	if err := p.enter(); err != nil {
		return nil, err
	}
	defer p.leave()
	var handle capi.Executable
	err = p.retrying(func() (err error) {
		handle, err = p.api.Compile(p.handle, text, ir.Pick(p.devices, m.Devices), unsafeFlags[p.platform])
		return err
	})
	if err != nil {
		return nil, p.explain(err, "could not compile the program")
	}
	api := p.api
	e := &executable{
		Module: *m, params: ir.Types(m.Main.Body.Params), results: ir.Types(m.Main.Body.Results),
		plugin: p, handle: handle, scratchBytes: api.ScratchBytes(handle),
	}
	e.Main, e.Constants = nil, nil
	e.object = own(p.client, e, func(bool) { api.DestroyExecutable(handle) })

	arrays, homes := slices.Clip(m.Constants), ir.Repeat(m.Devices[0], len(m.Constants))
	if len(m.Devices) > 1 {
		for i, d := range m.Devices {
			arrays, homes = append(arrays, array.Scalar(array.Int32, float64(i))), append(homes, d)
		}
	}
	for i, a := range arrays {
		c, err := p.takeConstant(homes[i], a)
		if err != nil {
			e.close()
			return nil, err
		}
		e.constants = append(e.constants, c)
	}
	return e, nil
}

// constantsOf lists the last arguments of the device at position i.
func (e *executable) constantsOf(i int) []*constant {
	if len(e.Devices) == 1 {
		return e.constants
	}
	n := len(e.constants) - len(e.Devices)
	return append(e.constants[:n:n], e.constants[n+i])
}

func (e *executable) close() {
	e.object.free()
	e.plugin.dropConstants(e.constants)
}
