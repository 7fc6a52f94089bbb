package variable

// CellOf returns the variable that one of Thread's slots stands for.
func (r *Recorder) CellOf(slot Slot) *Cell {
	if slot.Captured != nil {
		return slot.Captured
	}
	for c, i := range r.index {
		if r.slots[i].Captured == nil && r.slots[i].Arg == slot.Arg {
			return c
		}
	}
	return nil
}
