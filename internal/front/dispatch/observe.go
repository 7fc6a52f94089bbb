package dispatch

import "github.com/weft/weft/internal/compiler"

// Observed returns a new Func with the same function, options and packed weights, whose compilations are observed.
func (f *Func[In, Out]) Observed(observe func() compiler.Observer) (*Func[In, Out], Config) {
	config := f.config
	config.Observe = observe
	return New(f.body, config), config
}
