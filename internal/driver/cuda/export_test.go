package cuda

// Entries lists the functions that a driver must have.
func Entries() (names []string) {
	for _, e := range entries {
		names = append(names, e.name)
	}
	return names
}
