// SPDX-License-Identifier: MIT
/*
 * A round: the workers at work, and a shuffled deck of faults. The conductor
 * deals those of the GPUs, one at a time, and its assistant deals the others.
 */
#include <signal.h>
#include <sys/prctl.h>

#include "stress.h"

#define LEVEL		"power_dpm_force_performance_level"
#define PARTITION	"current_compute_partition"
#define SECOND_CPU	"/sys/devices/system/cpu/cpu1/online"
#define MAX_DECK	32

/* Open throughout, so that each fault finds its GPU counting. */
static struct witness witnesses[MAX_GPUS];

static void allow(uint64_t operations)
{
	if (operations > shared->allowance)
		shared->allowance = operations;
}

/* For some operations. The fault may hold up every worker, so not for long. */
static void linger(void)
{
	uint64_t operations = shared->operations + below(60), end = now_ms() + 500;

	allow(operations);
	UNTIL(shared->operations >= operations || now_ms() > end);
}

/* The core strands an uncore event that is opened just as its CPU goes offline. */
static bool try_witness(struct gpu *gpu, struct witness *witness)
{
	struct request request = signal_request(gpu, &gpu->signals[below(gpu->nr_signals)], DEVICE);
	unsigned int offline = shared->offline;

	*witness = (struct witness){ request_open(&request, ALONE), request.bounds };
	if (witness->fd >= 0 && !had_fault(&shared->offline, offline))
		return true;
	close(witness->fd);
	return false;
}

/* One of the stand-in's, stalled in the middle. */
static void sequence(struct gpu *gpu, const char *name)
{
	char command[40];

	snprintf(command, sizeof(command), "%s 100000", name);
	put(gpu_debug_file(gpu, "sequence"), command);
	linger();
	put(gpu_debug_file(gpu, "sequence"), "end");
}

/* Opens may fail until the module has tried again. */
static void end_disturbance(struct gpu *gpu)
{
	struct witness witness;

	UNTIL(try_witness(gpu, &witness));
	close(witness.fd);
	gpu->disturbed++;
}

static void reset(struct gpu *gpu)
{
	if (below(2)) {
		number_in(gpu_debug_file(gpu, "amdgpu_gpu_recover"));
	} else if (below(3)) {
		sequence(gpu, "reset");
	} else {
		/* The channel freezes before amdgpu takes its lock, and may fail a self-test. */
		gpu->disturbed++;
		sequence(gpu, "pci_error");
		end_disturbance(gpu);
	}
}

/* On RDNA amdgpu enters safe mode for a queue reset, under no lock that the module can take. */
static void reset_queue(struct gpu *gpu)
{
	bool rdna = exists(path_of(PMUS "amdgpu%u/counters/gl2c", gpu->number));

	sequence(gpu, rdna || below(2) ? "soft_recovery" : "queue_reset");
}

static void take_lock(struct gpu *gpu)
{
	sequence(gpu, below(2) ? "grbm" : "srbm");
}

static void suspend(struct gpu *unused)
{
	put("/sys/power/state", "freeze");
}

static void rebind(struct gpu *gpu)
{
	gpu->unbound++;
	put(DRIVER "unbind", gpu->address);
	linger();
	put(DRIVER "bind", gpu->address);
	gpu->unbound++;
}

static void change_level(struct gpu *gpu)
{
	static const char *const levels[] = { "auto", "high", "profile_standard", "profile_peak" };

	put(gpu_file(gpu, LEVEL), ONE_OF(levels));
}

/* amdgpu does not keep the GPU awake for this, and a pause may let it fall asleep meanwhile. */
static void repartition(struct gpu *unused)
{
	for_each_gpu(gpu) {
		if (exists(gpu_file(gpu, PARTITION))) {
			put(gpu_file(gpu, "power/control"), "on");
			put(gpu_file(gpu, PARTITION), "CPX");
			linger();
			put(gpu_file(gpu, PARTITION), "SPX");
		}
	}
}

/* At some access in mid-sweep. */
static void disturb(struct gpu *gpu, const char *action, bool vanishes)
{
	gpu->disturbed++;
	model(gpu, "after %u %s", below(100), action);
	witness_read(&witnesses[gpu->number]);
	linger();
	model(gpu, "after off");
	if (vanishes)
		model(gpu, "after 0 return");
	end_disturbance(gpu);
}

static void profile(struct gpu *gpu)
{
	static const char *const actions[] = {
		"move", "clear", "stop", "restart", "reprogram", "reprogram --every 500"
	};

	disturb(gpu, ONE_OF(actions), false);
}

/* If it fell asleep meanwhile, the PCI core would save all ones, and restore them as its BARs. */
static void vanish(struct gpu *gpu)
{
	put(gpu_file(gpu, "power/control"), "on");
	disturb(gpu, "vanish", true);
}

static void make_idle(struct gpu *gpu)
{
	close(witnesses[gpu->number].fd);
	put(gpu_file(gpu, LEVEL), "auto");
	put(gpu_file(gpu, "power/control"), "on");
	await_idle(gpu);
}

/* The workers race to wake it. */
static void fall_asleep(struct gpu *gpu)
{
	uint64_t asleep = number_in(gpu_file(gpu, "power/runtime_suspended_time"));

	gpu->avoided = true;
	make_idle(gpu);
	put(gpu_file(gpu, "power/autosuspend_delay_ms"), "0");
	put(gpu_file(gpu, "power/control"), "auto");
	UNTIL(number_in(gpu_file(gpu, "power/runtime_suspended_time")) > asleep);
	gpu->avoided = false;
	linger();
	UNTIL(try_witness(gpu, &witnesses[gpu->number]));
}

static void set_online(const char *online)
{
	/* While the system suspends, it is busy. */
	UNTIL((errno = try_put(SECOND_CPU, online)) != EBUSY);
	if (errno)
		err(1, SECOND_CPU);
}

static void unplug_cpu(struct gpu *unused)
{
	shared->offline++;
	set_online("0");
	linger();
	set_online("1");
	shared->offline++;
}

static void pause_counting(struct gpu *gpu)
{
	put(path_of(PMUS "amdgpu%u/paused", gpu->number), "1");
	linger();
	put(path_of(PMUS "amdgpu%u/paused", gpu->number), "0");
}

static void start_worker(unsigned int number)
{
	uint64_t seed = random_bits();
	pid_t worker = MUST(fork());

	if (!worker)
		worker_run(number, seed);
	shared->workers[number] = worker;
}

static void kill_worker(struct gpu *unused)
{
	unsigned int number = below(NR_WORKERS);

	kill(shared->workers[number], SIGKILL);
	reap(shared->workers[number], 0);
	start_worker(number);
}

static const struct fault {
	const char *name;
	unsigned int each_round;
	void (*run)(struct gpu *gpu);
} gpu_faults[] = {
	{ "resets",		5,	reset },
	{ "queue-resets",	2,	reset_queue },
	{ "lock-holds",		2,	take_lock },
	{ "suspends",		1,	suspend },
	{ "rebinds",		1,	rebind },
	{ "levels",		3,	change_level },
	{ "repartitions",	1,	repartition },
	{ "profilers",		3,	profile },
	{ "vanishings",		1,	vanish },
	{ "runtime-suspends",	1,	fall_asleep },
	{}
}, other_faults[] = {
	{ "hotplugs",		2,	unplug_cpu },
	{ "pauses",		3,	pause_counting },
	{ "kills",		3,	kill_worker },
	{}
};

/* Spreads the faults over the operations from @first on. */
static void deal(const struct fault *faults, uint64_t first, unsigned int operations,
		 void (*after)(struct gpu *gpu))
{
	const struct fault *deck[MAX_DECK] = {};
	unsigned int size = 0;

	for (const struct fault *fault = faults; fault->name; fault++) {
		for (unsigned int i = 0; i < fault->each_round; i++) {
			unsigned int place = below(size + 1);

			CHECK(size, <, MAX_DECK);
			deck[size++] = deck[place];
			deck[place] = fault;
		}
	}
	for (unsigned int i = 0; i <= size; i++) {
		struct gpu *gpu = &shared->gpus[below(shared->nr_gpus)];
		uint64_t due = first + (i + 1ULL) * operations / (size + 1);

		/* So that the fault arrives while they are at full speed. */
		if (faults == gpu_faults)
			allow(due + 50);
		while (shared->operations < due) {
			doing("waiting for the workers");
			usleep(10000);
		}
		if (i == size)
			break;
		printf("at %lu, on amdgpu%u: %s\n", shared->operations, gpu->number, deck[i]->name);
		doing(deck[i]->name);
		deck[i]->run(gpu);
		count_one(deck[i]->name);
		if (after)
			after(gpu);
	}
}

static void question_witness(struct gpu *gpu)
{
	witness_try(&witnesses[gpu->number]);
}

static void __attribute__((noreturn)) assist(uint64_t seed, uint64_t first, unsigned int operations)
{
	become(1);
	seed_random(seed);
	for_each_gpu(gpu)
		close(witnesses[gpu->number].fd);
	MUST(prctl(PR_SET_CHILD_SUBREAPER, 1));
	for (unsigned int i = 0; i < NR_WORKERS; i++)
		start_worker(i);

	deal(other_faults, first, operations, NULL);
	while (!shared->stop) {
		doing("waiting for the conductor");
		usleep(100000);
	}
	while (reap(-1, 0) > 0)
		;
	doing(NULL);
	_exit(0);
}

void faults_prepare(void)
{
	put("/sys/power/pm_test", "devices");
	put("/sys/module/suspend/parameters/pm_test_delay", "0");
}

void faults_round(unsigned int operations)
{
	uint64_t first = shared->operations, seed = random_bits();
	pid_t assistant;

	doing("starting a round");
	for_each_gpu(gpu)
		witnesses[gpu->number] = witness_open(gpu, gpu->signals, DEVICE);
	shared->stop = false;
	assistant = MUST(fork());
	if (!assistant)
		assist(seed, first, operations);

	deal(gpu_faults, first, operations, question_witness);
	doing("ending a round");
	shared->stop = true;
	reap(assistant, 0);

	for_each_gpu(gpu) {
		doing("recovering");
		check_recovery(&witnesses[gpu->number]);
		make_idle(gpu);
	}
	await_all_idle();
}
