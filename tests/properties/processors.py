"""Random processors."""


def cpu(dice):
    return (
        {"cores": dice.pick(1, 2, 4, 16), "clock": "200 MHz" if dice.old else "2.5 GHz"}
        | dice.some(threads_per_core=[2, 4], turbo=["20%", "100%"])
        | dice.rare(thread_yield=[0, "100%"], memory_bus_load=[0, 4], other_load=["20%", "95%"], time_slice=["100 us"])
        | dice.rare(rating=[1, 12], cores_per_socket=[2], core_factor=[0.5])
    )
