// SPDX-License-Identifier: GPL-2.0-only
/* The life of a device: binding, reset, suspend and removal. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "amdgpu.h"

#define REGISTER_BAR		5
#define GFX6_REGISTER_BAR	2

#define AMDGPU_ASIC_RESET	0x7c
#define AMDGPU_ASIC_RESET_DATA	0x39d5e86b

static struct dentry *dri;

static void reset_hardware(struct amdgpu_device *adev)
{
	standin_gate(adev, false);
	pci_write_config_dword(adev->pdev, AMDGPU_ASIC_RESET, AMDGPU_ASIC_RESET_DATA);
}

void standin_recover(struct amdgpu_device *adev)
{
	struct amdgpu_reset_domain *domain = adev->reset_domain;

	atomic_set(&domain->in_gpu_reset, 1);
	down_write(&domain->sem);
	atomic_inc(&adev->gpu_reset_counter);
	reset_hardware(adev);
	standin_gate(adev, true);
	atomic_set(&domain->in_gpu_reset, 0);
	up_write(&domain->sem);
}

/* Whoever keeps the GPU in use past this point has a bug. */
static int power_off(struct device *dev)
{
	struct amdgpu_device *adev = to_adev(dev);

	WARN_ON(adev->gfx.gfx_off_req_count != adev->standin.own_gfx_off_reqs);
	WARN_ON(mutex_is_locked(&adev->grbm_idx_mutex) || mutex_is_locked(&adev->srbm_mutex));
	WARN_ON(rwsem_is_locked(&adev->reset_domain->sem));
	adev->in_suspend = true;
	reset_hardware(adev);
	return 0;
}

static int power_on(struct device *dev)
{
	struct amdgpu_device *adev = to_adev(dev);

	standin_gate(adev, true);
	adev->in_suspend = false;
	return 0;
}

static int amdgpu_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct amdgpu_reset_domain *domain = devm_kzalloc(&pdev->dev, sizeof(*domain), GFP_KERNEL);
	struct amdgpu_device *adev = devm_kzalloc(&pdev->dev, sizeof(*adev), GFP_KERNEL);
	int err = pcim_enable_device(pdev), bar;

	if (err || !adev || !domain)
		return err ?: -ENOMEM;
	adev->dev = &pdev->dev;
	adev->pdev = pdev;
	adev->rmmio = pcim_iomap(pdev, REGISTER_BAR, 0);
	adev->standin.board = pcim_iomap(pdev, BOARD_BAR, PAGE_SIZE);
	if (!adev->rmmio || !adev->standin.board)
		return -ENOMEM;
	err = standin_identify(adev);
	if (err)
		return err;

	/* Say what amdgpu would, though the model has even gfx6's registers in BAR 5. */
	bar = adev->asic_type < CHIP_BONAIRE ? GFX6_REGISTER_BAR : REGISTER_BAR;
	adev->rmmio_base = pci_resource_start(pdev, bar);
	adev->rmmio_size = pci_resource_len(pdev, bar);

	adev->reset_domain = domain;
	init_rwsem(&domain->sem);
	mutex_init(&adev->srbm_mutex);
	mutex_init(&adev->grbm_idx_mutex);
	spin_lock_init(&adev->pcie_idx_lock);
	standin_power_init(adev);
	standin_read_fuses(adev);
	pci_set_drvdata(pdev, &adev->ddev);

	err = standin_drm_add(adev, &adev->ddev, adev->dev) ?: standin_xcp_add(adev) ?:
	      standin_pmu_add(adev);
	if (err)
		return err;
	standin_debugfs_add(adev, dri);
	return power_on(adev->dev);
}

static void amdgpu_remove(struct pci_dev *pdev)
{
	debugfs_remove(to_adev(&pdev->dev)->standin.debugfs);
	power_off(&pdev->dev);
}

static const struct pci_device_id ids[] = { { PCI_VDEVICE(ATI, PCI_ANY_ID) }, {} };

static const struct attribute_group *groups[] = { &standin_power_group, &standin_xcp_group, NULL };

static DEFINE_SIMPLE_DEV_PM_OPS(pm_ops, power_off, power_on);

static struct pci_driver driver = {
	.name		= "amdgpu",
	.id_table	= ids,
	.probe		= amdgpu_probe,
	.remove		= amdgpu_remove,
	.shutdown	= amdgpu_remove,
	.dev_groups	= groups,
	.driver.pm	= &pm_ops,
};

static int __init amdgpu_init(void)
{
	int err = standin_drm_init();

	if (err)
		return err;
	dri = debugfs_create_dir("dri", NULL);
	err = pci_register_driver(&driver);
	if (err) {
		debugfs_remove(dri);
		standin_drm_exit();
	}
	return err;
}
module_init(amdgpu_init);

static void __exit amdgpu_exit(void)
{
	pci_unregister_driver(&driver);
	debugfs_remove(dri);
	standin_drm_exit();
}
module_exit(amdgpu_exit);

MODULE_DESCRIPTION("A stand-in for amdgpu, for amdgpu_perf's tests");
MODULE_LICENSE("GPL");
