package pjrt

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/emit/offload"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/device"
)

// target is the device.Device that compiles for one of a plugin's devices.
type target struct {
	plugin *Plugin
	index  int
}

// platform is a plugin as the owner of the devices that a Replicate names.
type platform struct{ plugin *Plugin }

func (p platform) Len() int       { return len(p.plugin.devices) }
func (p platform) String() string { return fmt.Sprintf("the %s plugin", p.plugin.platform) }

// Compile implements device.Device.
func (d target) Compile(f *ir.Func, resident device.Resident) (_ device.Program, err error) {
	defer fault.Catch(&err)
	p := d.plugin
	if p == nil || p.client == nil {
		return nil, fault.New(weft.ErrInvalid, "the Plugin is nil or zero: get it from pjrt.Load")
	}
	if d.index < 0 || d.index >= len(p.devices) {
		return nil, fault.New(weft.ErrInvalid, "there is no device %d: the %s plugin has %d, counted from 0", d.index, p.platform, len(p.devices))
	}
	source := offload.Prepare(f, offload.Target{Platform: platform{p}, Device: d.index, WholeParams: resident.Params, WholeResults: resident.Results})
	main, err := p.load(source.Module())
	if err != nil {
		return nil, err
	}
	return &program{plugin: p, source: source, main: main, inquests: map[int]*executable{}}, nil
}

// program is the device.Program of a function.
type program struct {
	plugin *Plugin
	source *offload.Source
	main   *executable

	mu       sync.Mutex
	inquests map[int]*executable // by the code of a failure; nil once closed
}

// arguments are those of one call.
type arguments struct {
	params [][]byte
	state  []device.Buffer
	seed   []byte
}

// Run implements device.Program.
func (p *program) Run(ctx context.Context, params, results [][]byte, state []device.Buffer) ([]device.Buffer, error) {
	args := arguments{params: params, state: state}
	if p.main.Seeded {
		args.seed = array.From([]uint64{rand.Uint64(), rand.Uint64()}).Data
	}
	written, code, err := p.main.run(ctx, args, results)
	if err == nil && code != 0 {
		err = p.source.Failure(ctx, code, p.examine(ctx, args, code))
	}
	return written, err
}

// examine returns the values that the message of a failed check shows. If that goes wrong
// it returns nil, since the check's failure is still the one to report.
func (p *program) examine(ctx context.Context, args arguments, code int) []*array.Array {
	inquest, err := p.inquest(code)
	if inquest == nil || err != nil {
		return nil
	}
	var shown []*array.Array
	var results [][]byte
	for _, t := range inquest.results[:len(inquest.results)-1] {
		a := array.New(t)
		shown, results = append(shown, a), append(results, a.Data)
	}
	if _, again, err := inquest.run(ctx, args, results); err != nil || again != code {
		return nil
	}
	return shown
}

func (p *program) inquest(code int) (_ *executable, err error) {
	defer fault.Catch(&err)
	p.mu.Lock()
	defer p.mu.Unlock()
	if e, known := p.inquests[code]; known || p.inquests == nil {
		return e, nil
	}
	var e *executable
	if module := p.source.Diagnostic(code); module != nil {
		if e, err = p.plugin.load(module); err != nil {
			return nil, err
		}
	}
	p.inquests[code] = e
	return e, nil
}

// Upload implements device.Program.
func (p *program) Upload(t array.Type, data []byte) (device.Buffer, error) {
	b, err := p.plugin.upload(p.main.Devices[0], t, data)
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Accepts implements device.Program.
func (p *program) Accepts(b device.Buffer) bool {
	ours, ok := b.(*buffer)
	return ok && ours.plugin == p.plugin
}

// ScratchBytes implements device.Program.
func (p *program) ScratchBytes() int { return p.main.scratchBytes }

// Close implements device.Program.
func (p *program) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.inquests == nil {
		return
	}
	for _, e := range append(slices.Collect(maps.Values(p.inquests)), p.main) {
		if e != nil {
			e.close()
		}
	}
	p.inquests = nil
}
