package cuda

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestLibrariesAreFoundWhereTheyAreInstalled(t *testing.T) {
	for system, want := range map[string][]string{
		"linux": {
			"libx.so.13", "libx.so.12",
			"kit/lib64/libx.so.12",
			"venv/lib/python3.12/site-packages/nvidia/cu13/lib/libx.so.13",
			"venv/lib/python3.12/site-packages/nvidia/x/lib/libx.so.12",
			"conda/lib/libx.so.13",
			"python/lib/python3/dist-packages/nvidia/x/lib/libx.so.12",
			"home/.local/lib/python3.9/site-packages/nvidia/x/lib/libx.so.12",
		},
		"windows": {
			"x64_13.dll", "x64_12.dll",
			"kit/bin/x64/x64_13.dll",
			"kit/bin/x64_12.dll",
			"venv/Lib/site-packages/nvidia/cu13/bin/x86_64/x64_13.dll",
			"venv/Lib/site-packages/torch/lib/x64_12.dll",
			"conda/Library/bin/x64_12.dll",
			"python/bin/Lib/site-packages/nvidia/x/bin/x64_12.dll",
			"home/Python/Python312/site-packages/nvidia/x/bin/x64_12.dll",
		},
	} {
		root := filepath.Join(t.TempDir(), "[no pattern]")
		install := func(name string) string {
			path := filepath.Join(root, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, nil, 0o755); err != nil {
				t.Fatal(err)
			}
			return path
		}
		for i := 2; i < len(want); i++ {
			want[i] = install(want[i])
		}
		for _, other := range []string{"python/bin/python3", "python/bin/python3.exe", "python/bin/python", "python/bin/python.exe", "conda/lib/libx.so.11"} {
			install(other)
		}
		for name, folder := range map[string]string{
			"CUDA_PATH": "kit", "VIRTUAL_ENV": "venv", "CONDA_PREFIX": "conda", "PATH": "python/bin", "HOME": "home", "APPDATA": "home",
		} {
			t.Setenv(name, filepath.Join(root, folder))
		}
		t.Setenv("CUDA_HOME", "")
		t.Setenv("PYTHONUSERBASE", "")
		if got := layoutOf(system).find("x", []int{13, 12}); !slices.Equal(got, want) {
			t.Errorf("on %s got\n%q, want\n%q", system, got, want)
		}
	}
}
