// SPDX-License-Identifier: GPL-2.0-only
/*
 * A stand-in for amdgpu, for the debug kernel and for GPUs that the real
 * driver cannot bind to on the model. Its fields, locks, lock orders and
 * debugfs files have amdgpu's names and meanings; their offsets differ.
 */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/pm_runtime.h>
#include <linux/uaccess.h>

#define RCC_IOV_FUNC_IDENTIFIER		0x03794
#define CC_GC_SHADER_ARRAY_CONFIG	0x089bc
#define CC_RB_BACKEND_DISABLE		0x098f4
#define GRBM_GFX_INDEX			0x30800

#define ALL				0xffffffff
#define AMDGPU_SRIOV_CAPS_IS_VF		BIT(2)
#define AMDGPU_ASIC_RESET_DATA		0x39d5e86b

enum amd_hw_ip_block_type { GC_HWIP = 1, MAX_HWIP };

struct drm_device {
	struct dentry *debugfs_root;
};

struct amdgpu_reset_domain {
	atomic_t in_gpu_reset;
	struct rw_semaphore sem;
};

struct amdgpu_gfx_config {
	u32 max_shader_engines, max_sh_per_se, max_cu_per_sh, max_backends_per_se;
	u32 max_texture_channel_caches, backend_enable_mask, num_rbs;
};

struct amdgpu_device {
	struct device *dev;
	struct pci_dev *pdev;
	struct drm_device ddev;
	struct mutex srbm_mutex;	/* the queue that registers refer to */
	struct mutex grbm_idx_mutex;	/* GRBM_GFX_INDEX */
	resource_size_t rmmio_base, rmmio_size;
	void __iomem *rmmio;
	atomic_t gpu_reset_counter;
	struct {
		struct amdgpu_gfx_config config;
		struct {
			u32 number, bitmap[1][4][4];
		} cu_info;
		struct mutex gfx_off_mutex;	/* the count below */
		u32 gfx_off_req_count;
	} gfx;
	struct {
		u32 caps;
	} virt;
	u32 ip_versions[MAX_HWIP][2];
	struct amdgpu_reset_domain *reset_domain;
	enum amd_hw_ip_block_type hwip;		/* keeps the enumerators in the BTF */
};

struct regs2_state {
	u32 use_srbm, use_grbm, pg_lock;
	u32 se, sh, instance;
	u32 me, pipe, queue, vmid;
};

#define REGS2_SET_STATE	_IOWR(0x20, 0, struct regs2_state)

static const struct chip {
	u32 gc_version;
	struct amdgpu_gfx_config config;
} vega10 = { 0x09000100, { 4, 1, 16, 4, 16 } }, vega12 = { 0x09020100, { 4, 1, 5, 2, 8 } };

static struct dentry *dri;
static DEFINE_IDA(minors);

/* Found by name, through kprobes. */
static __used void amdgpu_gfx_off_ctrl(struct amdgpu_device *adev, bool enable)
{
	if (!enable)
		lockdep_assert_held(&adev->reset_domain->sem);
	mutex_lock(&adev->gfx.gfx_off_mutex);
	WARN_ON(enable && !adev->gfx.gfx_off_req_count);
	adev->gfx.gfx_off_req_count += enable ? -1 : 1;
	mutex_unlock(&adev->gfx.gfx_off_mutex);
}

static void select_se_sh(struct amdgpu_device *adev, u32 se, u32 sh, u32 instance)
{
	writel((se == ALL ? BIT(31) : se << 16) | (sh == ALL ? BIT(29) : sh << 8) |
	       (instance == ALL ? BIT(30) : instance), adev->rmmio + GRBM_GFX_INDEX);
}

static void read_fuses(struct amdgpu_device *adev)
{
	struct amdgpu_gfx_config *config = &adev->gfx.config;
	u32 se, cus, rbs;

	mutex_lock(&adev->srbm_mutex);
	mutex_lock(&adev->grbm_idx_mutex);
	for (se = 0; se < config->max_shader_engines; se++) {
		select_se_sh(adev, se, 0, ALL);
		cus = ~readl(adev->rmmio + CC_GC_SHADER_ARRAY_CONFIG) >> 16;
		rbs = ~readl(adev->rmmio + CC_RB_BACKEND_DISABLE) >> 16;
		rbs &= BIT(config->max_backends_per_se) - 1;
		adev->gfx.cu_info.bitmap[0][se][0] = cus;
		adev->gfx.cu_info.number += hweight32(cus);
		config->backend_enable_mask |= rbs << se * config->max_backends_per_se;
	}
	config->num_rbs = hweight32(config->backend_enable_mask);
	select_se_sh(adev, ALL, ALL, ALL);
	mutex_unlock(&adev->grbm_idx_mutex);
	mutex_unlock(&adev->srbm_mutex);

	if (readl(adev->rmmio + RCC_IOV_FUNC_IDENTIFIER) & 1)
		adev->virt.caps |= AMDGPU_SRIOV_CAPS_IS_VF;
}

static int regs2_open(struct inode *inode, struct file *file)
{
	file->private_data = kzalloc(sizeof(struct regs2_state), GFP_KERNEL);
	return file->private_data ? 0 : -ENOMEM;
}

static int regs2_release(struct inode *inode, struct file *file)
{
	kfree(file->private_data);
	return 0;
}

static long regs2_ioctl(struct file *file, unsigned int command, unsigned long state)
{
	if (command != REGS2_SET_STATE)
		return -EINVAL;
	return copy_from_user(file->private_data, (void __user *)state,
			      sizeof(struct regs2_state)) ? -EFAULT : 0;
}

/* Takes one mutex or the other: amdgpu's two orders would trip lockdep by themselves. */
static ssize_t regs2_read(struct file *file, char __user *buffer, size_t size, loff_t *offset)
{
	struct amdgpu_device *adev = file_inode(file)->i_private;
	const struct regs2_state *state = file->private_data;
	struct mutex *lock = state->use_grbm ? &adev->grbm_idx_mutex : &adev->srbm_mutex;
	u32 value;

	if (size != sizeof(value) || *offset >= adev->rmmio_size)
		return -EINVAL;
	mutex_lock(lock);
	if (state->use_grbm) {
		select_se_sh(adev, state->se, state->sh, state->instance);
		/* A mutex's owner can be preempted here; give collisions that chance. */
		usleep_range(500, 1000);
	}
	value = readl(adev->rmmio + *offset);
	if (state->use_grbm)
		select_se_sh(adev, ALL, ALL, ALL);
	mutex_unlock(lock);
	return put_user(value, (u32 __user *)buffer) ?: sizeof(value);
}

static const struct file_operations regs2_fops = {
	.owner		= THIS_MODULE,
	.open		= regs2_open,
	.release	= regs2_release,
	.unlocked_ioctl	= regs2_ioctl,
	.read		= regs2_read,
};

static void reset_hardware(struct amdgpu_device *adev)
{
	pci_write_config_dword(adev->pdev, 0x7c, AMDGPU_ASIC_RESET_DATA);
}

static int gpu_recover(void *data, u64 *result)
{
	struct amdgpu_device *adev = data;

	down_write(&adev->reset_domain->sem);
	atomic_inc(&adev->gpu_reset_counter);
	reset_hardware(adev);
	up_write(&adev->reset_domain->sem);
	*result = 0;
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(gpu_recover_fops, gpu_recover, NULL, "%llu\n");

static void free_minor(void *minor)
{
	ida_free(&minors, (long)minor);
}

static int add_debugfs(struct amdgpu_device *adev)
{
	long minor = ida_alloc(&minors, GFP_KERNEL);
	struct dentry *root;
	char name[24];

	if (minor < 0 || devm_add_action_or_reset(adev->dev, free_minor, (void *)minor))
		return -ENOMEM;
	snprintf(name, sizeof(name), "%ld", minor);
	root = debugfs_create_dir(name, dri);
	debugfs_create_file("amdgpu_regs2", 0400, root, adev, &regs2_fops);
	debugfs_create_file_unsafe("amdgpu_gpu_recover", 0400, root, adev, &gpu_recover_fops);
	/* Not one of amdgpu's files: it lets tests see that references balance. */
	debugfs_create_u32("gfx_off_req_count", 0400, root, &adev->gfx.gfx_off_req_count);
	adev->ddev.debugfs_root = root;
	return 0;
}

static int amdgpu_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	const struct chip *chip = (const struct chip *)id->driver_data;
	struct amdgpu_reset_domain *domain = devm_kzalloc(&pdev->dev, sizeof(*domain), GFP_KERNEL);
	struct amdgpu_device *adev = devm_kzalloc(&pdev->dev, sizeof(*adev), GFP_KERNEL);
	int err = pcim_enable_device(pdev);

	if (err || !adev || !domain)
		return err ?: -ENOMEM;
	adev->dev = &pdev->dev;
	adev->pdev = pdev;
	adev->rmmio_base = pci_resource_start(pdev, 5);
	adev->rmmio_size = pci_resource_len(pdev, 5);
	adev->rmmio = devm_ioremap(adev->dev, adev->rmmio_base, adev->rmmio_size);
	if (!adev->rmmio)
		return -ENOMEM;

	adev->reset_domain = domain;
	init_rwsem(&domain->sem);
	mutex_init(&adev->srbm_mutex);
	mutex_init(&adev->grbm_idx_mutex);
	mutex_init(&adev->gfx.gfx_off_mutex);
	adev->ip_versions[GC_HWIP][0] = chip->gc_version;
	adev->gfx.config = chip->config;
	read_fuses(adev);
	pci_set_drvdata(pdev, &adev->ddev);
	return add_debugfs(adev);
}

static struct amdgpu_device *to_adev(struct device *dev)
{
	return container_of(dev_get_drvdata(dev), struct amdgpu_device, ddev);
}

/* Whoever keeps the GPU in use past this point has a bug. */
static int power_off(struct device *dev)
{
	struct amdgpu_device *adev = to_adev(dev);

	WARN_ON(adev->gfx.gfx_off_req_count);
	WARN_ON(mutex_is_locked(&adev->grbm_idx_mutex) || mutex_is_locked(&adev->srbm_mutex));
	WARN_ON(rwsem_is_locked(&adev->reset_domain->sem));
	reset_hardware(adev);
	return 0;
}

static void amdgpu_remove(struct pci_dev *pdev)
{
	debugfs_remove(to_adev(&pdev->dev)->ddev.debugfs_root);
	power_off(&pdev->dev);
}

static const struct pci_device_id ids[] = {
	{ PCI_VDEVICE(ATI, 0x687f), (kernel_ulong_t)&vega10 },
	{ PCI_VDEVICE(ATI, 0x69af), (kernel_ulong_t)&vega12 },
	{}
};

static DEFINE_SIMPLE_DEV_PM_OPS(pm_ops, power_off, NULL);

static struct pci_driver driver = {
	.name		= "amdgpu",
	.id_table	= ids,
	.probe		= amdgpu_probe,
	.remove		= amdgpu_remove,
	.shutdown	= amdgpu_remove,
	.driver.pm	= &pm_ops,
};

static int __init amdgpu_init(void)
{
	int err;

	dri = debugfs_create_dir("dri", NULL);
	err = pci_register_driver(&driver);
	if (err)
		debugfs_remove(dri);
	return err;
}
module_init(amdgpu_init);

static void __exit amdgpu_exit(void)
{
	pci_unregister_driver(&driver);
	debugfs_remove(dri);
}
module_exit(amdgpu_exit);

MODULE_DESCRIPTION("A stand-in for amdgpu, for amdgpu_perf's tests");
MODULE_LICENSE("GPL");
