package kernel

import (
	"bytes"

	"github.com/edgewise-go/edgewise/internal/kernel/shared"
)

// StaleHeaders returns the text that each generated header should have and has not,
// by its path from root. It is nil for one whose Go file no longer shares anything.
func StaleHeaders(root string, module *shared.Module) (map[string][]byte, error) {
	headers, err := module.Headers()
	if err != nil {
		return nil, err
	}
	present, err := shared.Find(root, shared.Suffix)
	for _, name := range present {
		if text, _ := readText(root, name); bytes.Equal(text, headers[name]) {
			delete(headers, name)
		} else if headers[name] == nil {
			headers[name] = nil
		}
	}
	return headers, err
}
