// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows the GPUs that amdgpu drives through bind, unbind, suspend and
 * shutdown, and runs a GPU's lease exactly while it is in use and able.
 *
 * Lock order: the device's lock, links_lock, link->lock.
 */
#include "log.h"

#include <linux/module.h>
#include <linux/pci.h>
#include <linux/reboot.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include "link/internal.h"

#define MAX_RETRY_DELAY	(60 * HZ)

static const struct gpmu_link_ops *link_ops;
static struct device_driver *amdgpu_driver;

/* Guards the list and the two flags, and serialises link_ops. */
static DEFINE_MUTEX(links_lock);
static LIST_HEAD(links);
static bool system_down, leaving;

static int reconcile(struct gpmu_link *link)
{
	bool run = link->users && link->pdev && !link->suspended && !link->paused;

	if (run && !link->thread)
		return gpmu_lease_start(link);
	if (!run && link->thread)
		gpmu_lease_stop(link);
	return 0;
}

/*
 * For changes that no caller of ours asked for, and so none can be told of. It is
 * enough for a failure that the task which suspended the system has been killed.
 */
static void reconcile_or_retry(struct gpmu_link *link)
{
	int err = reconcile(link);

	if (!err) {
		link->retry_delay = 0;
		return;
	}
	pr_warn_ratelimited("%s: counting cannot resume yet (%pe)\n", link->name, ERR_PTR(err));
	link->retry_delay = clamp_val(2 * link->retry_delay, HZ, MAX_RETRY_DELAY);
	mod_delayed_work(system_long_wq, &link->retry, link->retry_delay);
}

static void retry(struct work_struct *work)
{
	struct gpmu_link *link = container_of(work, struct gpmu_link, retry.work);

	mutex_lock(&link->lock);
	reconcile_or_retry(link);
	mutex_unlock(&link->lock);
}

void gpmu_link_set_client(struct gpmu_link *link, const struct gpmu_lease_ops *ops, void *data)
{
	link->ops = ops;
	link->data = data;
}

int gpmu_link_get(struct gpmu_link *link)
{
	int err = mutex_lock_killable(&link->lock);

	if (err)
		return err;
	link->users++;
	err = link->pdev ? reconcile(link) : -ENODEV;
	if (err)
		link->users--;
	mutex_unlock(&link->lock);
	return err;
}

void gpmu_link_put(struct gpmu_link *link)
{
	mutex_lock(&link->lock);
	if (!--link->users) {
		reconcile(link);
		link->ops->stopped(link->data, GPMU_UNUSED);
	}
	mutex_unlock(&link->lock);
}

int gpmu_link_pause(struct gpmu_link *link, bool paused)
{
	int err = mutex_lock_killable(&link->lock);
	bool was_paused;

	if (err)
		return err;
	was_paused = link->paused;
	WRITE_ONCE(link->paused, paused);
	err = reconcile(link);
	if (err)
		WRITE_ONCE(link->paused, was_paused);
	mutex_unlock(&link->lock);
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
		mutex_init(&link->lock);
		INIT_DELAYED_WORK(&link->retry, retry);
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

	mutex_lock(&link->lock);
	link->pdev = pdev;
	link->amdgpu = amdgpu;
	link->shape = shape;
	link->mmio = mmio;
	link->mmio_size = pci_resource_len(pdev, GPMU_REGISTER_BAR);
	reconcile_or_retry(link);
	mutex_unlock(&link->lock);
	return 0;
}

static void detach(struct gpmu_link *link)
{
	if (!link || !link->pdev)
		return;

	mutex_lock(&link->lock);
	if (link->thread)
		gpmu_lease_stop(link);
	pci_iounmap(link->pdev, link->mmio);
	link->pdev = NULL;
	mutex_unlock(&link->lock);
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
		mutex_lock(&link->lock);
		link->suspended = down;
		reconcile_or_retry(link);
		mutex_unlock(&link->lock);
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

/* No event is open, so no thread runs. */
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
		cancel_delayed_work_sync(&link->retry);
		link_ops->forget(link);
		mutex_destroy(&link->lock);
		kfree(link);
	}
	module_put(amdgpu_driver->owner);
}
