//go:build !linux

package hosted

// Without /proc, all that is known of a process's CPU is what it reports.

func cpuSeconds(int) float64      { return 0 }
func groupCPUSeconds(int) float64 { return 0 }
