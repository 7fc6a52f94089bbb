package dispatch

import (
	"errors"
	"log/slog"

	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/trace"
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

func warn(cause error) error {
	slog.Warn("weft: an op is not vectorised; weft.OnFallback silences or refuses this", "cause", cause)
	return nil
}
