package dispatch

import "context"

// mostPairs bounds the comparisons by which fastPath shows that no result overlaps another array.
const mostPairs = 64

// fastPath serves the commonest call without walking a tree or making a key: plain
// trees of tensors, the same types as last time, and results that can all be
// overwritten. It reports whether it did. Anything else, errors too, is left to call.
// It leaves the memory of the arguments and results in c.params.
func (f *Func[In, Out]) fastPath(ctx context.Context, c *call[In], out *Out) (served bool, err error) {
	args, results, entry := f.ins.Plain(&c.in), f.outs.Plain(out), f.Latest()
	if args == nil || results == nil || entry == nil || len(results)*(len(args)+len(results)) > mostPairs {
		return false, nil
	}
	p := entry.Value
	if f.scratch != nil || f.config.Recheck || p.isOpen() || p.strings || len(p.slots) > 0 || len(p.Params) != len(args) || len(p.outputs) != len(results) {
		return false, nil
	}
	for i, v := range args {
		data, ok := v.Dense(&p.Params[i])
		if !ok {
			return false, nil
		}
		c.params = append(c.params, data)
	}
	for i, v := range results {
		data, ok := v.Dense(&p.outputs[i])
		for _, other := range c.params {
			ok = ok && !spanOf(data).overlaps(spanOf(other))
		}
		if !ok || !v.IsResult() {
			return false, nil
		}
		c.params = append(c.params, data)
	}
	if !f.Retake(entry) {
		return false, nil
	}
	defer entry.Release()
	return true, p.Run(ctx, c.params[:len(args)], c.params[len(args):])
}
