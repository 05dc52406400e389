"""A proxy on loopback that makes a server seem far away."""
import asyncio
import contextlib
import threading


async def relay(reader, writer, delay):
    """Each piece arrives `delay` after it was sent, however many are on their way."""
    loop, pieces = asyncio.get_running_loop(), asyncio.Queue()

    async def deliver():
        while (piece := await pieces.get())[1]:
            await asyncio.sleep(piece[0] - loop.time())
            writer.write(piece[1])
            await writer.drain()

    delivering = asyncio.create_task(deliver())
    with contextlib.suppress(ConnectionError):
        while data := await reader.read(1 << 18):
            pieces.put_nowait((loop.time() + delay, data))
    pieces.put_nowait((0, b""))
    with contextlib.suppress(ConnectionError):
        await delivering
    writer.close()


def delayed(port, round_trip):
    """Returns the port of a proxy for this one, which lasts as long as the process."""
    async def connect(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(relay(reader, far_writer, round_trip / 2), relay(far_reader, writer, round_trip / 2))

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(connect, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return server.sockets[0].getsockname()[1]
