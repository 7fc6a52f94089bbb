package dispatch

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
)

// reportFallbacks returns, as one error, all that the handler refuses.
func (f *Func[In, Out]) reportFallbacks(e *compiler.Executable) (err error) {
	defer trace.Guard("the function given to OnFallback", &err)
	handle := f.config.OnFallback
	if handle == nil {
		if e.Backend() != compiler.Native { // It runs every op lane by lane.
			return nil
		}
		handle = warn
	}
	var refusals []error
	for _, cause := range e.Fallbacks() {
		if refusal := handle(cause); refusal != nil {
			refusals = append(refusals, refusal)
		}
	}
	switch len(refusals) {
	case 0:
		return nil
	case 1:
		return trace.AsFault(refusals[0])
	default:
		return trace.AsFault(errors.Join(refusals...))
	}
}

// reportDoubts tells the handler, once, of each doubt about a derivative in a program. A doubt is only a warning,
// since such programs compile in the first release. So one that the handler refuses is logged.
func (f *Func[In, Out]) reportDoubts(doubts []*ir.Doubt) {
	for _, doubt := range doubts {
		_, reported := f.doubted.LoadOrStore(doubt.Cause.Error(), true)
		if !reported && (f.config.OnFallback == nil || f.config.OnFallback(doubt.Cause) != nil) {
			trace.LogDoubt(doubt)
		}
	}
}

// Fallbacks lists all that the handler is told of.
func (p *Program) Fallbacks() []error {
	return slices.Concat(p.Executable.Fallbacks(), ir.Each(p.Source.Doubts(), func(d *ir.Doubt) error { return d.Cause }))
}

func warn(cause error) error {
	slog.Warn("weft: an op is not vectorised; weft.OnFallback silences or refuses this", "cause", cause)
	return nil
}
