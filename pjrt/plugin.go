package pjrt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"weak"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/pjrt/internal/capi"
)

const whereToGet = `Plugins come in Python wheels, though they need no Python:
  NVIDIA  pip install 'jax[cuda13]'  gives jax_plugins/xla_cuda13/xla_cuda_plugin.so
  TPU     pip install libtpu         gives libtpu/libtpu.so
  CPU     pip install xla-cpu-pjrt   gives xla_plugins/xla_cpu_pjrt/xla_cpu_pjrt.so`

// Plugin is a loaded plugin with its devices. It is safe for concurrent use.
type Plugin struct {
	*client
	fastProducts bool
	constants    constants
	// together is held by the call that runs on several devices. Two could each get one device first, and wait for ever.
	together chan struct{}
}

// Load starts the plugin in the file at path. That runs the file's code, so it must be trusted.
func Load(path string, options ...Option) (*Plugin, error) {
	c := config{settings: map[string]any{}}
	for _, o := range options {
		if o.apply == nil {
			return nil, fault.New(weft.ErrInvalid, "a zero Option does not apply here")
		}
		if err := o.apply(&c); err != nil {
			return nil, err
		}
	}
	api, err := open(path)
	if err != nil {
		return nil, err
	}
	started, err := newClient(api, c.settings)
	if err != nil {
		return nil, &fault.Error{Kind: errors.Unwrap(err), Pos: fault.Pos{File: path}, Message: "the plugin did not start: " + err.Error() + "\n" + whereToGet}
	}
	p := &Plugin{client: started, fastProducts: c.fastProducts, together: make(chan struct{}, 1)}
	p.constants.shared = map[constantKey]weak.Pointer[constant]{}
	runtime.AddCleanup(p, (*client).close, started)
	return p, nil
}

// explain says what the plugin was doing when it failed.
func (p *Plugin) explain(err error, doing string) error {
	return fault.New(errors.Unwrap(err), "the %s plugin %s: %v", p.platform, doing, err)
}

func open(path string) (*capi.API, error) {
	refuse := func(kind error, format string, args ...any) error {
		return &fault.Error{Kind: kind, Pos: fault.Pos{File: path}, Message: fmt.Sprintf(format, args...) + "\n" + whereToGet}
	}
	absolute, err := filepath.Abs(path) // or the system would search its folders for a bare name
	if err == nil {
		_, err = os.Stat(absolute)
	}
	switch {
	case path == "":
		return nil, refuse(weft.ErrInvalid, "no plugin is named")
	case errors.Is(err, fs.ErrNotExist):
		return nil, refuse(err, "there is no such plugin")
	case err != nil:
		return nil, refuse(err, "%v", err)
	}
	api, err := capi.Load(absolute)
	if err == nil {
		err = checkStableHLO(api.Attributes)
	}
	if err != nil {
		return nil, refuse(weft.ErrUnsupported, "this cannot be used as a PJRT plugin: %v", err)
	}
	return api, nil
}

// OnDevice returns the option that has a function or a model run on the plugin's device i, counted from 0.
// One that replicates runs on the devices that it names instead.
func (p *Plugin) OnDevice(i int) weft.Option {
	return bridge.Configuring("OnDevice", func(c *dispatch.Config) { c.Backend, c.Device = compiler.PJRT, target{p, i} })
}

// Devices lists all of the plugin's devices, for [weft.Replicate] and [weft.Shard] in a function that is compiled with [Plugin.OnDevice].
func (p *Plugin) Devices() weft.Devices { return bridge.Devices(platform{p}) }

// Platform is the plugin's name for itself, such as cpu, cuda or tpu.
func (p *Plugin) Platform() string { return p.platform }

// Kinds names the hardware of each device, such as NVIDIA H200.
func (p *Plugin) Kinds() []string {
	kinds := make([]string, len(p.devices))
	for i, d := range p.devices {
		kinds[i] = d.Kind
	}
	return kinds
}

// ResidentBytes is the size of the variables and constants that are now on the devices, over all their copies.
func (p *Plugin) ResidentBytes() int { return int(p.resident.Load()) }

// Close frees the devices and all that is on them, as soon as running calls have ended. Later calls
// fail, but variables keep their values. Without Close, the garbage collector frees them.
func (p *Plugin) Close() {
	if p != nil && p.client != nil {
		p.close()
	}
}
