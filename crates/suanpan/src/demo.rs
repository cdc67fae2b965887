pub async fn fill(_: &contracts::Directory) -> anyhow::Result<()> {
    Ok(())
}
