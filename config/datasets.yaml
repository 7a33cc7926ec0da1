# The public datasets, which every config can name. README.md in this folder explains the keys.
# A shape is [rows, features, classes]. The class count is checked; the rest feeds cost estimates.
# Datasets with the same `items`, or from one file, describe the same images or documents.

files:
  amazon_SURF_L10.mat:
    checksum: sha256:df32548b994e18d364c99e1f317e1fae100597259f0423a41b90f4f68187bb1f
    size: 104970
    urls:
      - https://raw.githubusercontent.com/jindongwang/transferlearning/73cb050b7e8b969b9d0ebb04a9377aa033043eb2/code/BDA/data/amazon_SURF_L10.mat
      - https://raw.githubusercontent.com/ChristophRaab/nso/686490ad64ddd8f1d020f6178f95764b0b8e92ca/data/OfficeCaltech/surf/amazon_SURF_L10.mat
  Caltech10_SURF_L10.mat:
    checksum: sha256:4f9334c8ced489d5054de97a5fd51a61f017f3bcd1f38c9a85c6d78cb9d7bda5
    size: 150751
    urls:
      - https://raw.githubusercontent.com/jindongwang/transferlearning/73cb050b7e8b969b9d0ebb04a9377aa033043eb2/code/BDA/data/Caltech10_SURF_L10.mat
      - https://raw.githubusercontent.com/ChristophRaab/nso/686490ad64ddd8f1d020f6178f95764b0b8e92ca/data/OfficeCaltech/surf/Caltech10_SURF_L10.mat
  webcam_SURF_L10.mat:
    checksum: sha256:a6a9c78b4b7181dfbb58bcfd351d4ebd737f171c31247b8884948aa156d3f700
    size: 32406
    urls:
      - https://raw.githubusercontent.com/jindongwang/transferlearning/73cb050b7e8b969b9d0ebb04a9377aa033043eb2/code/BDA/data/webcam_SURF_L10.mat
      - https://raw.githubusercontent.com/ChristophRaab/nso/686490ad64ddd8f1d020f6178f95764b0b8e92ca/data/OfficeCaltech/surf/webcam_SURF_L10.mat
  dslr_SURF_L10.mat:
    checksum: sha256:44d673c68e1d07b837893aa74dba3b986e4a6cc3fd66f0dd357683bdef059216
    size: 18348
    urls:
      - https://raw.githubusercontent.com/jindongwang/transferlearning/73cb050b7e8b969b9d0ebb04a9377aa033043eb2/code/BDA/data/dslr_SURF_L10.mat
      - https://raw.githubusercontent.com/ChristophRaab/nso/686490ad64ddd8f1d020f6178f95764b0b8e92ca/data/OfficeCaltech/surf/dslr_SURF_L10.mat
  webcam_decaf.mat:
    checksum: sha256:e42207580fb1fadd3adba2504e1d8cff9620f464fca7536f9d7093f84c1459a3
    size: 1407979
    urls:
      - https://raw.githubusercontent.com/jindongwang/transferlearning/de0cd293cd4cc0e2f027a1cc58493ba4df07d6a8/code/traditional/TCA/data/webcam.mat
      - https://raw.githubusercontent.com/ChristophRaab/nso/686490ad64ddd8f1d020f6178f95764b0b8e92ca/data/OfficeCaltech/Decaf/webcam_decaf.mat
  dslr_decaf.mat:
    checksum: sha256:42443f5e82e98cbe6304cacdba905e24c8430ed977b3d6b7b279f088b76e108f
    size: 748396
    urls:
      - https://raw.githubusercontent.com/jindongwang/transferlearning/de0cd293cd4cc0e2f027a1cc58493ba4df07d6a8/code/traditional/TCA/data/dslr.mat
      - https://raw.githubusercontent.com/ChristophRaab/nso/686490ad64ddd8f1d020f6178f95764b0b8e92ca/data/OfficeCaltech/Decaf/dslr_decaf.mat
  NUSTAG_HIST.mat:
    elsewhere: &release With the authors' release (docs/data.md), it is not needed.
    checksum: sha256:2c00572e5d3e3357ed39de50dacc5ed02594da93018c951bd1361668c2896d40
    size: 378160
    urls:
      - https://raw.githubusercontent.com/hellowangqian/cdspp-hda/e0af5aa00812a8b00cdb0b974ecf5a581da67755/data/tag2image/NUSTAG_HIST.mat
  amazon_DeCAF_dslr_SURF.mat:
    checksum: sha256:7214bef6ac0d6eb85dee86b512088e6902d32b5fa7ea192f932fa757ea0cb2d1
    size: 1423418
    urls:
      - https://raw.githubusercontent.com/yaohungt/Cross-Domain-Landmarks-Selection-CDLS-/135d16980d38cecc82fd537727f3bbb9919fdc6b/data/amazon_DeCAF_dslr_SURF.mat
  Reuters-1200.mat:
    checksum: sha256:cf549b72a66d7418a639a940899993c052bab9ec868fd493451cf85cd0d81d14
    size: 2611831
    urls:
      - https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/Reuters-1200.mat
  amazon_decaf.mat:
    checksum: git-blob:79a03a3befed86b5c02b8796a9054e7f9fd07af8
    urls:
      - https://raw.githubusercontent.com/ChristophRaab/nso/686490ad64ddd8f1d020f6178f95764b0b8e92ca/data/OfficeCaltech/Decaf/amazon_decaf.mat
  caltech_decaf.mat:
    elsewhere: *release
    checksum: git-blob:0cbd7bfef812fc7d8275f1874eac53d6e703e27e
    urls:
      - https://raw.githubusercontent.com/ChristophRaab/nso/686490ad64ddd8f1d020f6178f95764b0b8e92ca/data/OfficeCaltech/Decaf/caltech_decaf.mat
  IMGNET_DECAF.mat:
    elsewhere: *release
    checksum: git-blob:af1beb64b88cf7b29234c4d4a6c717e179bb7d63
    urls:
      - https://raw.githubusercontent.com/hellowangqian/cdspp-hda/e0af5aa00812a8b00cdb0b974ecf5a581da67755/data/tag2image/IMGNET_DECAF.mat
  office_amazon.zip:
    checksum: git-blob:9ab7adf9e31478fab0b2e675cf627ab7e2e55f2b
    urls:
      - https://raw.githubusercontent.com/pykale/data/f5bb59f4d837a0acd17aa9ba51b9634f194f4095/images/office/amazon.zip
  office_dslr.zip:
    checksum: git-blob:5f0453108d866c083fc36bc69491f01cc6fa3d6b
    urls:
      - https://raw.githubusercontent.com/pykale/data/f5bb59f4d837a0acd17aa9ba51b9634f194f4095/images/office/dslr.zip
  office_webcam.zip:
    checksum: git-blob:1da96979eb196c0aacb416b8a2902fb0ec8a504f
    urls:
      - https://raw.githubusercontent.com/pykale/data/f5bb59f4d837a0acd17aa9ba51b9634f194f4095/images/office/webcam.zip
  Index_EN-EN:
    elsewhere: &uci >-
      It is also in the original archive,
      https://archive.ics.uci.edu/ml/machine-learning-databases/00259/rcv1rcv2aminigoutte.tar.bz2.
      With the authors' release (docs/data.md), it is not needed.
    checksum: git-blob:202a15796e342662f76771e6cc09c336bb7320f4
    urls:
      - https://raw.githubusercontent.com/illuViolet/COMP7404_GROUP_PROJECT/ed0b6defb79e7e79f3770f9ffa971c316c46e093/rcv1rcv2aminigoutte/EN/Index_EN-EN
  Index_FR-FR:
    elsewhere: *uci
    checksum: git-blob:2802d46128186422440a006525e8777f179ff371
    urls:
      - https://raw.githubusercontent.com/illuViolet/COMP7404_GROUP_PROJECT/ed0b6defb79e7e79f3770f9ffa971c316c46e093/rcv1rcv2aminigoutte/FR/Index_FR-FR
  Index_GR-GR:
    elsewhere: *uci
    checksum: git-blob:cdf033517ed888fb3a2e78b63833c93028043696
    urls:
      - https://raw.githubusercontent.com/illuViolet/COMP7404_GROUP_PROJECT/ed0b6defb79e7e79f3770f9ffa971c316c46e093/rcv1rcv2aminigoutte/GR/Index_GR-GR
  Index_IT-IT:
    elsewhere: *uci
    checksum: git-blob:71f6a330ec9909dc784484627c49b57779f0b7dc
    urls:
      - https://raw.githubusercontent.com/illuViolet/COMP7404_GROUP_PROJECT/ed0b6defb79e7e79f3770f9ffa971c316c46e093/rcv1rcv2aminigoutte/IT/Index_IT-IT
  Index_SP-SP:
    elsewhere: *uci
    checksum: git-blob:0562cdbf361c848c012e3bfdfcefbe2f6f92f794
    urls:
      - https://raw.githubusercontent.com/illuViolet/COMP7404_GROUP_PROJECT/ed0b6defb79e7e79f3770f9ffa971c316c46e093/rcv1rcv2aminigoutte/SP/Index_SP-SP
  OfficeHomeResnet50.zip:
    checksum: sha256:be46195bd8737e997ade333341a6c943139f974211bbbf726d760c990124f749
    urls:
      - https://ndownloader.figshare.com/files/46093947
      - https://api.figshare.com/v2/file/download/46093947

datasets:
  # Office+Caltech-10: Saenko et al., ECCV 2010; Griffin et al., 2007. SURF features: Gong et al.,
  # CVPR 2012. DeCAF features: Donahue et al., ICML 2014.
  amazon_surf:
    label: Amazon SURF
    items: office_amazon
    file: amazon_SURF_L10.mat
    features: fts
    labels: labels
    shape: [958, 800, 10]
    nonzero: 0.16
    release: ObjectRecognition/Source_Amazon_Surf.mat
  caltech_surf:
    label: Caltech SURF
    items: caltech10
    file: Caltech10_SURF_L10.mat
    features: fts
    labels: labels
    shape: [1123, 800, 10]
    nonzero: 0.16
    release: ObjectRecognition/Source_Caltech_Surf.mat
  webcam_surf:
    label: Webcam SURF
    items: office_webcam
    file: webcam_SURF_L10.mat
    features: fts
    labels: labels
    shape: [295, 800, 10]
    nonzero: 0.16
    release: ObjectRecognition/Source_Webcam_Surf.mat
  dslr_surf:
    label: DSLR SURF
    items: office_dslr
    file: dslr_SURF_L10.mat
    features: fts
    labels: labels
    shape: [157, 800, 10]
    nonzero: 0.16
  amazon_decaf6:
    label: Amazon DeCAF6
    items: office_amazon
    file: amazon_decaf.mat
    features: feas
    labels: labels
    shape: [958, 4096, 10]
    nonzero: 0.17
  caltech_decaf6:
    label: Caltech DeCAF6
    items: caltech10
    file: caltech_decaf.mat
    features: feas
    labels: labels
    shape: [1123, 4096, 10]
    nonzero: 0.17
    release: ObjectRecognition/Target_Caltech_Decaf.mat
  webcam_decaf6:
    label: Webcam DeCAF6
    items: office_webcam
    file: webcam_decaf.mat
    features: feas
    labels: labels
    shape: [295, 4096, 10]
    nonzero: 0.17
    release: ObjectRecognition/Target_Webcam_Decaf.mat
  dslr_decaf6:
    label: DSLR DeCAF6
    items: office_dslr
    file: dslr_decaf.mat
    features: feas
    labels: labels
    shape: [157, 4096, 10]
    nonzero: 0.17
    release: ObjectRecognition/Target_Dslr_Decaf.mat
  amazon200_decaf6l2:
    label: Amazon DeCAF6 (200 rows)
    items: office_amazon
    file: amazon_DeCAF_dslr_SURF.mat
    features: S
    labels: S_Label
    shape: [200, 4096, 10]
    nonzero: 0.17

  # NUS-WIDE+ImageNet-8: Chua et al., CIVR 2009; Deng et al., CVPR 2009; Chen et al., ECCV 2016.
  nuswide_text:
    label: NUS-WIDE text
    file: NUSTAG_HIST.mat
    features: data
    labels: label
    shape: [800, 64, 8]
    release: T2IClassification/Source_Nustag_Neural.mat
  imagenet_decaf6:
    label: ImageNet DeCAF6
    file: IMGNET_DECAF.mat
    features: data
    labels: label
    shape: [824, 4096, 8]
    nonzero: 0.17
    release: T2IClassification/Target_Imgnet_Decaf.mat

  # Multilingual Reuters, for research only: Amini, Usunier and Goutte, NIPS 2009.
  reuters_en_all:
    file: Index_EN-EN
    format: svmlight
    shape: [18758, 21531, 6]
    pca: 1131
  reuters_en_sample:
    from: reuters_en_all
    rows: [0, 100]
    shuffle: true
  reuters_en:
    label: English Reuters
    from: reuters_en_sample
    release: TextCategorization/Source_EN.mat
    shape: [600, 1131, 6]
  reuters_fr_all:
    file: Index_FR-FR
    format: svmlight
    shape: [26648, 24893, 6]
    pca: 1230
  reuters_fr_sample:
    from: reuters_fr_all
    rows: [0, 100]
    shuffle: true
  reuters_fr:
    label: French Reuters
    from: reuters_fr_sample
    release: TextCategorization/Source_FR.mat
    shape: [600, 1230, 6]
  reuters_gr_all:
    file: Index_GR-GR
    format: svmlight
    shape: [29953, 34279, 6]
    pca: 1417
  reuters_gr_sample:
    from: reuters_gr_all
    rows: [0, 100]
    shuffle: true
  reuters_gr:
    label: German Reuters
    from: reuters_gr_sample
    release: TextCategorization/Source_GR.mat
    shape: [600, 1417, 6]
  reuters_it_all:
    file: Index_IT-IT
    format: svmlight
    shape: [24039, 15506, 6]
    pca: 1041
  reuters_it_sample:
    from: reuters_it_all
    rows: [0, 100]
    shuffle: true
  reuters_it:
    label: Italian Reuters
    from: reuters_it_sample
    release: TextCategorization/Source_IT.mat
    shape: [600, 1041, 6]
  reuters_sp_all:
    file: Index_SP-SP
    format: svmlight
    shape: [12342, 11547, 6]
    pca: 807
  reuters_sp_sample:
    from: reuters_sp_all
    rows: [0, 505]
    shuffle: true
  reuters_sp:
    label: Spanish Reuters
    from: reuters_sp_sample
    labelled: 5
    release: TextCategorization/Target_SP_5.mat
    shape: [3030, 807, 6]

  # Reuters-1200: a small relative of that collection, with the same documents in each language.
  # So sources take the first 100 documents of each class, and the target takes the rest.
  reuters1200_en:
    label: English Reuters-1200
    file: Reuters-1200.mat
    features: X
    cell: 0
    labels: y
    shape: [1200, 2000, 6]
    nonzero: 0.02
    labelled: 5
  reuters1200_en_source:
    label: English Reuters-1200
    from: reuters1200_en
    pca: 300
    rows: [0, 100]
  reuters1200_fr:
    label: French Reuters-1200
    file: Reuters-1200.mat
    features: X
    cell: 1
    labels: y
    shape: [1200, 2000, 6]
    nonzero: 0.02
    labelled: 5
  reuters1200_fr_source:
    label: French Reuters-1200
    from: reuters1200_fr
    pca: 300
    rows: [0, 100]
  reuters1200_gr:
    label: German Reuters-1200
    file: Reuters-1200.mat
    features: X
    cell: 2
    labels: y
    shape: [1200, 2000, 6]
    nonzero: 0.02
    labelled: 5
  reuters1200_gr_source:
    label: German Reuters-1200
    from: reuters1200_gr
    pca: 300
    rows: [0, 100]
  reuters1200_it:
    label: Italian Reuters-1200
    file: Reuters-1200.mat
    features: X
    cell: 3
    labels: y
    shape: [1200, 2000, 6]
    nonzero: 0.02
    labelled: 5
  reuters1200_it_source:
    label: Italian Reuters-1200
    from: reuters1200_it
    pca: 300
    rows: [0, 100]
  reuters1200_sp:
    label: Spanish Reuters-1200
    file: Reuters-1200.mat
    features: X
    cell: 4
    labels: y
    shape: [1200, 2000, 6]
    nonzero: 0.02
    labelled: 5
  reuters1200_sp_target:
    label: Spanish Reuters-1200
    from: reuters1200_sp
    pca: 300
    rows: [100, null]

  # Office-31: Saenko et al., ECCV 2010. The features are extracted here, not a published set.
  office31_amazon:
    label: Amazon
    items: office_amazon
    file: office_amazon.zip
    images: {backbone: resnet50.tv_in1k}
    ready: office31_amazon_resnet50.npz
    shape: [2817, 2048, 31]
  office31_dslr:
    label: DSLR
    items: office_dslr
    file: office_dslr.zip
    images: {backbone: resnet50.tv_in1k}
    ready: office31_dslr_resnet50.npz
    shape: [498, 2048, 31]
  office31_webcam:
    label: Webcam
    items: office_webcam
    file: office_webcam.zip
    images: {backbone: resnet50.tv_in1k}
    ready: office31_webcam_resnet50.npz
    shape: [795, 2048, 31]

  # Office-Home, for non-commercial research and education: Venkateswara et al., CVPR 2017.
  officehome_art:
    label: Art
    file: OfficeHomeResnet50.zip
    format: csv
    labels: "-2"
    where: {"-1": Art}
    shape: [2427, 2048, 65]
  officehome_clipart:
    label: Clipart
    file: OfficeHomeResnet50.zip
    format: csv
    labels: "-2"
    where: {"-1": Clipart}
    shape: [4365, 2048, 65]
  officehome_product:
    label: Product
    file: OfficeHomeResnet50.zip
    format: csv
    labels: "-2"
    where: {"-1": Product}
    shape: [4439, 2048, 65]
  officehome_real:
    label: Real World
    file: OfficeHomeResnet50.zip
    format: csv
    labels: "-2"
    where: {"-1": RealWorld}
    shape: [4357, 2048, 65]

  # Your own folders of class folders, here or in SHDA_DATA. Without them, their tasks are left out.
  # VisDA-2017: Peng et al., 2017.
  visda_synthetic:
    label: Synthetic
    path: visda_train
    optional: true
    images: {}
    shape: [150000, 2048, 12]
  visda_real:
    label: Real
    path: visda_validation
    optional: true
    images: {}
    shape: [55000, 2048, 12]
  # ImageNet-Caltech. The 84 common classes must have the same folder names in all three.
  imagenet_train:
    label: ImageNet
    path: imagenet_train
    optional: true
    images: {}
    shape: [1281167, 2048, 1000]
  imagenet_validation:
    label: ImageNet
    path: imagenet_validation
    optional: true
    images: {}
    shape: [50000, 2048, 1000]
  caltech256:
    label: Caltech
    path: caltech256
    optional: true
    images: {}
    shape: [30607, 2048, 257]

class_splits:
  imagenet_caltech: {common: 84}
  office31:
    common: [back_pack, bike, calculator, headphones, keyboard, laptop_computer, monitor, mouse,
      mug, projector]
    source_private: [bike_helmet, bookcase, bottle, desk_chair, desk_lamp, desktop_computer,
      file_cabinet, letter_tray, mobile_phone, paper_notebook]
    target_private: [pen, phone, printer, punchers, ring_binder, ruler, scissors, speaker, stapler,
      tape_dispenser, trash_can]
  # In alphabetical order: Alarm_Clock to Candles, Chair to Curtains, and Desk_Lamp to Webcam.
  officehome: {common: 10, source_private: 5, target_private: 50}
  visda2017:
    common: [aeroplane, bicycle, bus, car, horse, knife]
    source_private: [motorcycle, person, plant]
    target_private: [skateboard, train, truck]
