package memlimit

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestCgroupLimit(t *testing.T) {
	for _, c := range []struct {
		name, groups string
		files        map[string]string
		want         int64
	}{
		{"v2", "0::/\n", map[string]string{"memory.max": "4096\n"}, 4096},
		{"v2 without a limit", "0::/\n", map[string]string{"memory.max": "max\n"}, math.MaxInt64},
		{"v2 with a tighter parent", "0::/pod/app\n",
			map[string]string{"pod/app/memory.max": "9000\n", "pod/memory.max": "5000\n"}, 5000},
		{"v1", "5:cpu:/other\n4:blkio,memory:/job\n", map[string]string{
			"memory/job/memory.limit_in_bytes":   "7000\n",
			"memory/other/memory.limit_in_bytes": "10\n",
			"memory/memory.limit_in_bytes":       "9223372036854771712\n",
		}, 7000},
		{"v1 mounted as the root", "4:memory:/docker/abc\n",
			map[string]string{"memory/memory.limit_in_bytes": "6000\n"}, 6000},
		{"no groups", "", nil, math.MaxInt64},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.groups)}}
		for name, text := range c.files {
			root["sys/fs/cgroup/"+name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupLimit(root); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}
