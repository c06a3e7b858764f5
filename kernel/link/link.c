// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows the GPUs that amdgpu drives through bind, unbind, suspend and
 * shutdown, and runs a GPU's lease exactly while it is in use and able.
 *
 * An opener may hold the mutex of kthreadd's perf context, without which kthreadd
 * cannot fork. Starting a thread needs kthreadd, and so may waking the GPU, for a
 * worker. So a work item does both without link->lock, and openers wait for it
 * only for a while.
 *
 * Lock order: the device's lock, links_lock, link->admin_lock, link->lock.
 */
#include "log.h"

#include <linux/module.h>
#include <linux/pci.h>
#include <linux/reboot.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include "link/internal.h"

#define WAKE_PATIENCE	(10 * HZ)
#define FORK_PATIENCE	(2 * HZ)
#define PAUSE_PATIENCE	(10 * HZ)	/* enough for a hung job that ends in a reset */
#define MAX_RETRY_DELAY	(60 * HZ)

static const struct gpmu_link_ops *link_ops;
static struct device_driver *amdgpu_driver;

/* Guards the list and the two flags, and serialises link_ops. */
static DEFINE_MUTEX(links_lock);
static LIST_HEAD(links);
static bool system_down, leaving;

static bool is_able(const struct gpmu_link *link)
{
	return link->bound && !link->suspended;
}

static bool should_count(const struct gpmu_link *link)
{
	return is_able(link) && link->users && !link->paused;
}

static enum gpmu_stop why_not_count(const struct gpmu_link *link)
{
	if (!link->users)
		return GPMU_UNUSED;
	return link->paused ? GPMU_PAUSED : GPMU_INTERRUPTED;
}

/* A thread is also needed to put back what an earlier one could not. */
static bool lacks_thread(const struct gpmu_link *link)
{
	return !link->thread && (should_count(link) || (is_able(link) && gpmu_lease_owes(link)));
}

/* We hold nothing of the GPU's, and have nothing to put back. Only a hint without the lock. */
static bool has_let_go(const struct gpmu_link *link)
{
	return !READ_ONCE(link->thread) && READ_ONCE(link->stage) == GPMU_SETTLED &&
	       !gpmu_lease_owes(link);
}

static void set_stage(struct gpmu_link *link, enum gpmu_stage stage)
{
	WRITE_ONCE(link->stage, stage);
	wake_up_all(&link->progress);
}

/*
 * A thread that amdgpu keeps from cleaning up goes on trying by itself. It is cut
 * short only if the GPU goes down, or if counting is to begin again.
 */
static void stop_lease(struct gpmu_link *link)
{
	if (!link->thread)
		return;
	if (!should_count(link)) {
		link->why = why_not_count(link);
		gpmu_lease_wind_up(link);
	}
	if (link->winding_up &&
	    (READ_ONCE(link->wound_up) || !is_able(link) || should_count(link))) {
		gpmu_lease_stop(link);
		wake_up_all(&link->progress);
	}
}

/* Drops the lock, so the thread may no longer be wanted by the time that it exists. */
static int start_lease(struct gpmu_link *link)
{
	struct task_struct *thread = NULL;
	int err;

	set_stage(link, GPMU_WAKING);
	mutex_unlock(&link->lock);
	err = gpmu_lease_wake_gpu(link);
	if (!err) {
		set_stage(link, GPMU_FORKING);
		thread = gpmu_lease_fork(link);
		err = PTR_ERR_OR_ZERO(thread);
	}
	mutex_lock(&link->lock);
	if (err)
		return err;

	if (lacks_thread(link)) {
		link->why = why_not_count(link);
		gpmu_lease_start(link, thread, should_count(link));
	} else {
		mutex_unlock(&link->lock);
		gpmu_lease_discard(link, thread);
		mutex_lock(&link->lock);
	}
	return 0;
}

static void tend(struct work_struct *work)
{
	struct gpmu_link *link = container_of(work, struct gpmu_link, work.work);
	int err = 0;

	mutex_lock(&link->lock);
	stop_lease(link);
	while (!err && lacks_thread(link))
		err = start_lease(link);
	link->start_err = err;
	link->retry_delay = err ? clamp_val(2 * link->retry_delay, HZ, MAX_RETRY_DELAY) : 0;
	if (err)
		queue_delayed_work(system_long_wq, &link->work, link->retry_delay);
	set_stage(link, GPMU_SETTLED);
	mutex_unlock(&link->lock);
}

/* After any change to what should_count() looks at. It only asks for a start. */
static void reconcile(struct gpmu_link *link)
{
	stop_lease(link);
	if (lacks_thread(link) && link->stage == GPMU_SETTLED) {
		link->start_err = 0;
		set_stage(link, GPMU_WAKING);
		mod_delayed_work(system_long_wq, &link->work, 0);
	}
}

/*
 * Drops the lock while it waits for a start. One that is late is no error: until
 * it comes, the callbacks report what they miss. One that fails is tried again.
 */
static int reconcile_and_wait(struct gpmu_link *link)
{
	reconcile(link);
	if (!lacks_thread(link))
		return 0;

	mutex_unlock(&link->lock);
	wait_event_killable_timeout(link->progress, READ_ONCE(link->stage) != GPMU_WAKING,
				    WAKE_PATIENCE);
	wait_event_killable_timeout(link->progress, READ_ONCE(link->stage) == GPMU_SETTLED,
				    FORK_PATIENCE);
	mutex_lock(&link->lock);
	return lacks_thread(link) ? link->start_err : 0;
}

/*
 * Sets a flag that should_count() looks at, under admin_lock. If that forbids
 * counting, we hold nothing of the GPU afterwards, not even for a start in flight.
 */
static void set_and_settle(struct gpmu_link *link, bool *flag, bool value)
{
	bool able;

	mutex_lock(&link->lock);
	*flag = value;
	reconcile_and_wait(link);
	able = is_able(link);
	mutex_unlock(&link->lock);
	if (!able)
		flush_delayed_work(&link->work);
}

void gpmu_link_set_client(struct gpmu_link *link, const struct gpmu_lease_ops *ops, void *data)
{
	link->ops = ops;
	link->data = data;
}

static void drop_user(struct gpmu_link *link)
{
	if (--link->users)
		return;
	if (link->thread)
		reconcile(link);
	else
		link->ops->stopped(link->data, GPMU_UNUSED);
}

int gpmu_link_get(struct gpmu_link *link)
{
	int err = mutex_lock_killable(&link->lock);

	if (err)
		return err;
	if (link->bound) {
		link->users++;
		err = reconcile_and_wait(link);
		if (err)
			drop_user(link);
	} else {
		err = -ENODEV;
	}
	mutex_unlock(&link->lock);
	return err;
}

void gpmu_link_put(struct gpmu_link *link)
{
	mutex_lock(&link->lock);
	drop_user(link);
	mutex_unlock(&link->lock);
}

/* Drops the lock while it waits. */
static int wait_to_let_go(struct gpmu_link *link)
{
	long left;

	reconcile(link);
	mutex_unlock(&link->lock);
	left = wait_event_killable_timeout(link->progress, has_let_go(link), PAUSE_PATIENCE);
	mutex_lock(&link->lock);
	if (has_let_go(link))
		return 0;
	return left < 0 ? -EINTR : -EBUSY;
}

int gpmu_link_pause(struct gpmu_link *link, bool paused)
{
	int err = mutex_lock_killable(&link->admin_lock);
	bool was_paused;

	if (err)
		return err;
	mutex_lock(&link->lock);
	was_paused = link->paused;
	WRITE_ONCE(link->paused, paused);
	err = paused ? wait_to_let_go(link) : reconcile_and_wait(link);
	if (err) {
		WRITE_ONCE(link->paused, was_paused);
		reconcile(link);
	}
	mutex_unlock(&link->lock);
	mutex_unlock(&link->admin_lock);
	return err;
}

bool gpmu_link_is_paused(const struct gpmu_link *link)
{
	return READ_ONCE(link->paused);
}

const char *gpmu_link_name(const struct gpmu_link *link)
{
	return link->name;
}

static u64 address_of(struct pci_dev *pdev)
{
	return (u64)pci_domain_nr(pdev->bus) << 16 | pci_dev_id(pdev);
}

static struct gpmu_link *find_link(struct pci_dev *pdev)
{
	struct gpmu_link *link;

	list_for_each_entry(link, &links, node)
		if (link->address == address_of(pdev))
			return link;
	return NULL;
}

static struct gpmu_link *new_link(struct pci_dev *pdev)
{
	struct gpmu_link *link = kzalloc(sizeof(*link), GFP_KERNEL);

	if (link) {
		link->address = address_of(pdev);
		strscpy(link->name, pci_name(pdev), sizeof(link->name));
		link->suspended = system_down;
		mutex_init(&link->admin_lock);
		mutex_init(&link->lock);
		init_waitqueue_head(&link->progress);
		INIT_DELAYED_WORK(&link->work, tend);
		list_add_tail(&link->node, &links);
	}
	return link;
}

static int identify(struct pci_dev *pdev, struct gpmu_amdgpu *amdgpu, struct gpmu_shape *shape,
		    struct gpmu_identity *id)
{
	/* The chip comes first: on some that we refuse, not even the BAR is the same. */
	return gpmu_layout_model(pdev, &id->model) ?:
	       link_ops->recognise(pdev, &id->model, shape) ?:
	       gpmu_layout_locate(pdev, amdgpu) ?:
	       gpmu_layout_topology(pdev, amdgpu, &id->model, shape, &id->topology);
}

/* @pdev is locked and fully bound. Nothing here touches a register. */
static int attach(struct pci_dev *pdev)
{
	struct gpmu_link *link = find_link(pdev) ?: new_link(pdev);
	struct gpmu_identity identity;
	struct gpmu_amdgpu amdgpu;
	struct gpmu_shape shape;
	void __iomem *mmio;
	int err;

	if (link && link->pdev)
		return 0;
	err = identify(pdev, &amdgpu, &shape, &identity);
	if (err)
		return err;

	/* A mapping of our own: one wrong pointer fewer that we could write through. */
	mmio = link ? pci_iomap(pdev, GPMU_REGISTER_BAR, 0) : NULL;
	if (!mmio) {
		gpmu_refuse(pdev, "no memory to map its registers");
		return -ENOMEM;
	}
	err = link_ops->bound(link, pdev, &identity);
	if (err) {
		pci_iounmap(pdev, mmio);
		return err;
	}

	mutex_lock(&link->admin_lock);
	link->pdev = pdev;
	link->amdgpu = amdgpu;
	link->shape = shape;
	link->mmio = mmio;
	link->mmio_size = pci_resource_len(pdev, GPMU_REGISTER_BAR);
	set_and_settle(link, &link->bound, true);
	mutex_unlock(&link->admin_lock);
	return 0;
}

static void detach(struct gpmu_link *link)
{
	if (!link || !link->pdev)
		return;

	mutex_lock(&link->admin_lock);
	set_and_settle(link, &link->bound, false);
	if (gpmu_lease_owes(link))
		pr_warn("%s: amdgpu stayed busy, so the counters or their clock were left running\n",
			link->name);
	gpmu_lease_write_off(link);
	pci_iounmap(link->pdev, link->mmio);
	link->pdev = NULL;
	mutex_unlock(&link->admin_lock);
	link_ops->unbound(link);
}

/* The driver core holds the device's lock. UNBIND comes before amdgpu's remove(). */
static int bus_event(struct notifier_block *block, unsigned long action, void *data)
{
	struct device *dev = data;

	if ((action != BUS_NOTIFY_BOUND_DRIVER && action != BUS_NOTIFY_UNBIND_DRIVER) ||
	    dev->driver != amdgpu_driver)
		return NOTIFY_DONE;

	mutex_lock(&links_lock);
	if (action == BUS_NOTIFY_UNBIND_DRIVER)
		detach(find_link(to_pci_dev(dev)));
	else if (!leaving)
		attach(to_pci_dev(dev));
	mutex_unlock(&links_lock);
	return NOTIFY_OK;
}

static int set_system_down(bool down)
{
	struct gpmu_link *link;

	mutex_lock(&links_lock);
	system_down = down;
	list_for_each_entry(link, &links, node) {
		mutex_lock(&link->admin_lock);
		set_and_settle(link, &link->suspended, down);
		mutex_unlock(&link->admin_lock);
	}
	mutex_unlock(&links_lock);
	return NOTIFY_OK;
}

static int pm_event(struct notifier_block *block, unsigned long action, void *data)
{
	return set_system_down(action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE ||
			       action == PM_RESTORE_PREPARE);
}

/* At shutdown amdgpu stops the GPU without unbinding. */
static int reboot_event(struct notifier_block *block, unsigned long action, void *data)
{
	return set_system_down(true);
}

static struct notifier_block bus_notifier = { .notifier_call = bus_event };
static struct notifier_block pm_notifier = { .notifier_call = pm_event };
static struct notifier_block reboot_notifier = { .notifier_call = reboot_event };

/* The AMD device with the lowest address from @from on. The bus lists them as found. */
static struct pci_dev * __init next_device(u64 from)
{
	struct pci_dev *pdev = NULL, *best = NULL;

	while ((pdev = pci_get_device(PCI_VENDOR_ID_ATI, PCI_ANY_ID, pdev))) {
		if (address_of(pdev) >= from && (!best || address_of(pdev) < address_of(best))) {
			pci_dev_put(best);
			best = pci_dev_get(pdev);
		}
	}
	return best;
}

/* Fails if there are GPUs and none will do. With none at all, wait for one. */
static int __init attach_all(void)
{
	unsigned int found = 0, attached = 0;
	struct pci_dev *pdev;
	u64 from = 0;

	while ((pdev = next_device(from))) {
		device_lock(&pdev->dev);
		if (pdev->dev.driver == amdgpu_driver) {
			found++;
			mutex_lock(&links_lock);
			attached += !attach(pdev);
			mutex_unlock(&links_lock);
		}
		device_unlock(&pdev->dev);
		from = address_of(pdev) + 1;
		pci_dev_put(pdev);
	}
	if (!found)
		pr_warn("amdgpu drives no GPU yet\n");
	return found && !attached ? -ENODEV : 0;
}

/* The offsets are those of one build of amdgpu, which must stay for as long as we do. */
static int __init pin_amdgpu(void)
{
	bool pinned;

	/* driver_find() takes no reference, but module memory outlasts a grace period. */
	rcu_read_lock();
	amdgpu_driver = driver_find("amdgpu", &pci_bus_type);
	pinned = amdgpu_driver && try_module_get(amdgpu_driver->owner);
	rcu_read_unlock();
	if (!pinned)
		pr_err("amdgpu is not loaded: load it, then run \"amdgpu-perf load\"\n");
	return pinned ? 0 : -ENODEV;
}

int __init gpmu_link_init(const struct gpmu_link_ops *ops)
{
	int err;

	if (IS_ENABLED(CONFIG_PREEMPT_RT)) {
		pr_err("PREEMPT_RT is not supported: the lease cannot see who waits for its locks\n");
		return -EOPNOTSUPP;
	}
	err = pin_amdgpu();
	if (err)
		return err;
	err = gpmu_layout_init();
	if (err)
		goto unpin;

	/* Listen first, so that no GPU slips between the scan and the notifier. */
	link_ops = ops;
	err = bus_register_notifier(&pci_bus_type, &bus_notifier);
	if (err)
		goto unpin;
	register_pm_notifier(&pm_notifier);
	register_reboot_notifier(&reboot_notifier);

	err = attach_all();
	if (err)
		gpmu_link_exit();
	return err;

unpin:
	module_put(amdgpu_driver->owner);
	return err;
}

/* No event is open, so at most a thread that is winding up runs. */
void gpmu_link_exit(void)
{
	struct gpmu_link *link, *next;

	/* sysfs reads amdgpu's memory, so let go while we would still hear of an unbind. */
	mutex_lock(&links_lock);
	leaving = true;
	list_for_each_entry(link, &links, node)
		detach(link);
	mutex_unlock(&links_lock);

	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&pm_notifier);
	bus_unregister_notifier(&pci_bus_type, &bus_notifier);

	list_for_each_entry_safe(link, next, &links, node) {
		cancel_delayed_work_sync(&link->work);
		link_ops->forget(link);
		mutex_destroy(&link->lock);
		mutex_destroy(&link->admin_lock);
		kfree(link);
	}
	module_put(amdgpu_driver->owner);
}
