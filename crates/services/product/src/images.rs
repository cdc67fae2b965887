//! Pictures live in the database, so every process has them and a backup includes them.
//! They never change and are never deleted, since orders refer to them.

use std::io::Cursor;

use contracts::*;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, codecs::jpeg::JpegEncoder};
use kernel::{Error, OrInternal, Result, heavy, limits, refusal, refuse, validate};
use store::{Bytes, Db, params};

use crate::ProductService;

const MOST_MEGAPIXELS: u64 = 50;
const LONGEST_SIDE: u32 = 1_600;
const JPEG_QUALITY: u8 = 85;

#[async_trait]
impl Images for ProductService {
    async fn upload_image(&self, upload: Upload) -> Result<Ref> {
        self.add_image(heavy(move || redrawn(&upload.content)).await?).await
    }

    async fn add_image(&self, image: Image) -> Result<Ref> {
        self.context
            .write(move |tx| async move {
                let sql =
                    "INSERT INTO product_images (id, content_type, content) VALUES ($1, $2, $3) RETURNING id";
                tx.one(sql, params![tx.next_id(), image.content_type, image.content]).await
            })
            .await
    }

    async fn get_image(&self, Ref { id }: Ref) -> Result<Image> {
        let sql = "SELECT content_type, content FROM product_images WHERE id = $1";
        let (content_type, Bytes(content)) =
            self.context.store.optional(sql, params![id]).await?.ok_or_else(|| not_found(id))?;
        Ok(Image { content_type, content })
    }
}

/// Only the pixels survive, so neither a camera's location nor anything hidden in the file reaches a buyer.
fn redrawn(file: &[u8]) -> Result<Image> {
    let mut decoder = ImageReader::new(Cursor::new(file))
        .with_guessed_format()
        .or_internal()?
        .into_decoder()
        .map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MOST_MEGAPIXELS * 1_000_000
        || decoder.total_bytes() > limits::UNPACKED_BYTES as u64
    {
        refuse!(
            TooLarge,
            "The picture is {width} × {height} pixels, too large to unpack. The limit is {MOST_MEGAPIXELS} megapixels.",
            "图片为 {width} × {height} 像素，解压后过大，上限为 {MOST_MEGAPIXELS} 百万像素。"
        );
    }
    let orientation = decoder.orientation().map_err(unreadable)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    if width.max(height) > LONGEST_SIDE {
        picture = picture.thumbnail(LONGEST_SIDE, LONGEST_SIDE);
    }
    picture.apply_orientation(orientation);
    let (pixels, mut content) = (picture.to_rgba8(), Vec::new());
    if pixels.pixels().any(|pixel| pixel[3] < u8::MAX) {
        pixels.write_to(&mut Cursor::new(&mut content), ImageFormat::Png).or_internal()?;
        return Ok(Image { content_type: "image/png".into(), content });
    }
    JpegEncoder::new_with_quality(&mut content, JPEG_QUALITY)
        .encode_image(&picture.to_rgb8())
        .or_internal()?;
    Ok(Image { content_type: "image/jpeg".into(), content })
}

fn unreadable(error: ImageError) -> Error {
    match error {
        ImageError::Limits(_) => {
            refusal!(TooLarge, "The picture is too large to unpack.", "图片解压后过大。")
        }
        _ => refusal!(
            InvalidInput,
            "The file is not a whole JPEG, PNG, WebP or GIF picture.",
            "文件不是完整的 JPEG、PNG、WebP 或 GIF 图片。"
        ),
    }
}

pub(crate) async fn check(db: &Db, ids: &[i64]) -> Result<()> {
    validate::at_most(("pictures", "图片"), ids.len(), 20)?;
    let known: Vec<i64> = db.all("SELECT id FROM product_images WHERE id = ANY($1)", params![ids]).await?;
    ids.iter().find(|id| !known.contains(id)).map_or(Ok(()), |id| Err(not_found(*id)))
}

fn not_found(id: i64) -> Error {
    refusal!(NotFound, "There is no picture {id}.", "图片 {id} 不存在。")
}
