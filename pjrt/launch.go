package pjrt

import (
	"context"
	"runtime"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/emit/offload"
	"github.com/weft/weft/internal/ir/device"
	"github.com/weft/weft/pjrt/internal/capi"
)

// launch is one run of an executable. No input is given up to it for its results,
// so whatever goes wrong, variables are as they were.
type launch struct {
	*executable
	held            []*object
	uploaded        []capi.Buffer
	inputs, outputs [][]capi.Buffer // by device
	events          []capi.Event    // yet to be awaited
	exclusive       bool            // it holds Plugin.together
}

// run fills results, and returns the module's code. If that is 0 it returns the further results too.
func (e *executable) run(ctx context.Context, args arguments, results [][]byte) (kept []device.Buffer, code int, err error) {
	if err := e.plugin.enter(); err != nil {
		return nil, 0, err
	}
	defer e.plugin.leave()
	err = e.plugin.retrying(func() (err error) {
		kept, code, err = e.attempt(ctx, args, results)
		return err
	})
	return kept, code, err
}

func (e *executable) attempt(ctx context.Context, args arguments, results [][]byte) ([]device.Buffer, int, error) {
	l := &launch{executable: e}
	err := l.gather(ctx, args)
	if err == nil && ctx.Done() != nil {
		// A device cannot be stopped. So the call can only leave, and have others tidy up.
		ended := make(chan error, 1)
		go func() { ended <- l.await(l.start()) }()
		select {
		case err = <-ended:
		case <-ctx.Done():
			e.plugin.enterUnlessEnded()
			go func() {
				<-ended
				l.finish()
				e.plugin.leave()
			}()
			return nil, 0, ctx.Err()
		}
	} else if err == nil {
		err = l.start()
	}
	defer l.finish()
	if err != nil {
		return nil, 0, err
	}
	code := array.New(offload.Code)
	err = l.await(l.download(results, code.Data))
	runtime.KeepAlive(results)
	if failure := int(code.Int(0)); err != nil || failure != 0 {
		return nil, failure, err
	}
	return l.keep(len(results)), 0, nil
}

// gather puts the arguments on the devices.
func (l *launch) gather(ctx context.Context, args arguments) (err error) {
	defer fault.Catch(&err)
	l.hold(l.object)
	l.inputs = make([][]capi.Buffer, len(l.Devices))
	for d := range l.Devices {
		l.inputs[d] = make([]capi.Buffer, 0, len(l.params))
		for i, data := range args.params {
			if l.SplitParams[i] {
				data = l.stretch(data, d)
			}
			l.upload(d, data)
		}
		for _, b := range args.state {
			l.lend(d, b.(*buffer))
		}
		if l.Seeded {
			l.upload(d, args.seed)
		}
		for _, c := range l.constantsOf(d) {
			l.lend(d, c.buffer)
		}
	}
	if len(l.Devices) > 1 {
		select {
		case l.plugin.together <- struct{}{}:
			l.exclusive = true
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// stretch is the part of a split array that belongs to the device at position d.
func (l *launch) stretch(data []byte, d int) []byte {
	size := len(data) / len(l.Devices)
	return data[d*size : (d+1)*size]
}

func (l *launch) hold(o *object) {
	if !o.hold() {
		fault.Raise(weft.ErrInvalid, "the compiled function has been closed")
	}
	l.held = append(l.held, o)
}

func (l *launch) upload(d int, data []byte) {
	p, t := l.plugin, l.params[len(l.inputs[d])]
	handle, err := p.api.Upload(p.handle, p.devices[l.Devices[d]], t, data)
	if err != nil {
		panic(p.explain(err, "could not take an array of type "+t.String()))
	}
	l.inputs[d], l.uploaded = append(l.inputs[d], handle), append(l.uploaded, handle)
}

func (l *launch) lend(d int, b *buffer) {
	l.hold(b.object)
	handle, err := b.on(l.Devices[d])
	if err != nil {
		panic(l.plugin.explain(err, "could not copy an array of type "+b.String()+" to another device"))
	}
	l.inputs[d] = append(l.inputs[d], handle)
}

func (l *launch) start() (err error) {
	if l.outputs, l.events, err = l.plugin.api.Execute(l.handle, l.inputs, len(l.results)); err != nil {
		return l.plugin.explain(err, "could not start the program")
	}
	return nil
}

// await waits for all that has been started, even if something else could not be.
func (l *launch) await(unstarted error) error {
	err := l.plugin.api.Await(l.events...)
	l.events = nil
	if err != nil {
		return l.plugin.explain(err, "failed to run the program")
	}
	return unstarted
}

// download starts all the copies to the host at once, behind the run.
func (l *launch) download(results [][]byte, code []byte) (err error) {
	fetch := func(d, i int, data []byte) {
		done, failure := l.plugin.api.Download(l.outputs[d][i], l.results[i].Rank(), data)
		l.events = append(l.events, done)
		if failure != nil {
			err = l.plugin.explain(failure, "could not hand over a result")
		}
	}
	for i, data := range results {
		if !l.SplitResults[i] {
			fetch(0, i, data)
			continue
		}
		for d := range l.Devices {
			fetch(d, i, l.stretch(data, d))
		}
	}
	if l.Checked {
		fetch(0, len(l.results)-1, code)
	}
	return err
}

// keep takes over the results from first on, but for the code.
func (l *launch) keep(first int) (kept []device.Buffer) {
	end := len(l.results)
	if l.Checked {
		end--
	}
	handles := make([]capi.Buffer, len(l.Devices))
	for i := first; i < end; i++ {
		for d := range l.Devices {
			handles[d], l.outputs[d][i] = l.outputs[d][i], 0
		}
		kept = append(kept, l.plugin.adopt(l.results[i], l.Devices, handles, true))
	}
	return kept
}

func (l *launch) finish() {
	for _, list := range append(l.outputs, l.uploaded) {
		for _, handle := range list {
			l.plugin.api.DestroyBuffer(handle)
		}
	}
	for _, o := range l.held {
		o.release()
	}
	if l.exclusive {
		<-l.plugin.together
	}
}
